// What a script has besides the language. The names that start with "__" are Go's.
(() => {
  "use strict";
  const { __call, __sleep, __log, __end } = globalThis;
  const { parse, stringify } = JSON;
  /** @type {string[]} */
  const names = parse(globalThis.__servers());
  /** @type {Map<number, (answer: {result?: unknown, error?: string}) => void>} */
  const waiting = new Map();
  let lastID = 0;
  let returnedNothing = false;

  // The engine does not report a rejection that nobody handles, so promises do.
  /** @type {Map<Promise<unknown>, unknown>} */
  const unhandled = new Map();
  let watching = false;
  globalThis.Promise = class extends Promise {
    #handled = false;
    /** @param {(resolve: Function, reject: Function) => void} executor */
    constructor(executor) {
      super(executor);
      if (watching) return;
      watching = true;
      super.then(undefined, (error) => this.#handled || unhandled.set(this, error));
      watching = false;
    }
    /** @param {...Function} reactions */
    then(...reactions) {
      this.#handled = true;
      unhandled.delete(this);
      return super.then(...reactions);
    }
  };

  /** @type {(key: string, value: unknown) => unknown} */
  const plain = (_, value) =>
    typeof value === "bigint" || value instanceof Error ? String(value) : value instanceof Map || value instanceof Set ? [...value] : value;
  /** @type {(value: unknown) => string} */
  const show = (value) => (typeof value === "object" && !(value instanceof Error) ? stringify(value, plain) : String(value));
  /** @type {(name: string) => string} */
  const folded = (name) => name.toLowerCase().replace(/[-_. ]/g, "");

  /** @type {(begin: (id: number) => void) => Promise<unknown>} */
  const request = (begin) => {
    const failure = new Error(); // made now, while the stack has the caller's line
    return new Promise((resolve, reject) => {
      begin(++lastID);
      waiting.set(lastID, ({ result, error }) => (error === undefined ? resolve(result) : reject(Object.assign(failure, { message: error, result }))));
    });
  };

  /** @type {(wanted: string) => object} */
  const client = (wanted) => {
    const name = names.find((n) => n === wanted) ?? names.find((n) => folded(n) === folded(wanted));
    if (name === undefined) throw new Error(`there is no server "${wanted}" for this script; it has: ${names.join(", ")}`);
    /** @type {(tool: string, args?: object) => Promise<unknown>} */
    const call = (tool, args) => request((id) => __call(id, name, String(tool), stringify(args ?? {}) ?? ""));
    return new Proxy({ call, $call: call }, {
      get: (own, key, self) =>
        key in own || typeof key === "symbol" || ["then", "toJSON", "__esModule"].includes(key) ? own[key] : key === "default" ? self : (args) => call(key, args),
    });
  };

  globalThis.servers = new Proxy(Object.fromEntries(names.map((name) => [name, client(name)])), {
    get: (own, key) => (key in own || typeof key === "symbol" || key === "then" || key === "toJSON" ? own[key] : client(key)),
  });
  /** @type {(module: string) => object} */
  globalThis.require = (module) => {
    const name = /^mcp-clients\/(.+?)(\/index)?(\.[jt]s)?$/.exec(module)?.[1];
    if (name === undefined) throw new Error(`cannot import "${module}": a script has no files or packages, only "mcp-clients/SERVER"`);
    return client(name);
  };
  /** @type {(ms: number) => Promise<unknown>} */
  globalThis.sleep = (ms) => request((id) => __sleep(id, Math.min(Math.max(Number(ms) || 0, 0), 1e9) | 0));
  /** @type {(...values: unknown[]) => void} */
  const log = (...values) => __log(values.map(show).join(" "));
  globalThis.console = { log, info: log, warn: log, error: log, debug: log };

  /** @type {(error: unknown) => void} */
  const fail = (error) => __end("", error === null ? "out of memory" : show(error) || "it threw nothing", String(error?.stack ?? ""));
  /** @type {(script: () => Promise<unknown>) => void} */
  globalThis.__start = (script) => {
    script().then((value) => (value === undefined ? (returnedNothing = true) : __end(show(value), "", ""))).catch(fail);
  };
  /** @type {(line: string) => void} */
  globalThis.__answer = (line) => {
    const answer = parse(line);
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  };
  // A script that returns nothing runs on until its calls are done, as it would in Node.
  globalThis.__checkIdle = () => {
    if (waiting.size > 0) return;
    unhandled.forEach((error) => fail(error));
    __end("", returnedNothing ? "" : "the script waits for a promise that nothing can settle", "");
  };
})();
