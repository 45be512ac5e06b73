// Command empty is what any Go program pays to start and exit.
package main

func main() {}
