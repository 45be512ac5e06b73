package catalog

import (
	"cmp"
	"math"
	"slices"
)

// BM25's usual constants, and how much more a word counts in a tool's name.
const (
	saturation   = 1.2
	lengthWeight = 0.75
	nameWeight   = 3
)

// A Document is a tool with what else is known of it.
type Document struct {
	Tool    Tool
	Context string  // further words, such as its server's summary
	Boost   float64 // the share by which its score is raised
}

// A Match is a document's position in the index and its score.
type Match struct {
	Index int
	Score float64
}

// An Index ranks tools by BM25.
type Index struct {
	size     int
	postings map[string][]Match // each term's share of each document's score
}

// NewIndex indexes names, descriptions and parameter names.
func NewIndex(documents []Document) *Index {
	index := &Index{size: len(documents), postings: map[string][]Match{}}
	stems := stemmer{}
	lengths := make([]float64, len(documents))
	total := 0.0
	for i, d := range documents {
		counts := map[string]float64{}
		count := func(text string, weight float64) {
			for _, term := range stems.terms(text) {
				counts[term] += weight
				lengths[i] += weight
			}
		}
		count(d.Tool.Name, nameWeight)
		count(d.Tool.get("title").Str, 1)
		count(d.Tool.get("description").Str, 1)
		count(d.Context, 1)
		for name := range d.Tool.get("inputSchema.properties").ForEach {
			count(name.Str, 1)
		}
		for term, n := range counts {
			index.postings[term] = append(index.postings[term], Match{i, n})
		}
		total += lengths[i]
	}
	average := total / float64(len(documents))
	for _, matches := range index.postings {
		having := float64(len(matches))
		rarity := math.Log(1 + (float64(len(documents))-having+0.5)/(having+0.5))
		for i, m := range matches {
			damping := saturation * (1 - lengthWeight + lengthWeight*lengths[m.Index]/average)
			matches[i].Score = rarity * m.Score * (saturation + 1) / (m.Score + damping) * (1 + documents[m.Index].Boost)
		}
	}
	return index
}

// Search returns up to limit documents that share a word with query, best first.
func (x *Index) Search(query string, limit int) []Match {
	scores := make([]float64, x.size)
	terms := stemmer{}.terms(query)
	slices.Sort(terms)
	for _, term := range slices.Compact(terms) {
		for _, m := range x.postings[term] {
			scores[m.Index] += m.Score
		}
	}
	var matches []Match
	for i, score := range scores {
		if score > 0 {
			matches = append(matches, Match{i, score})
		}
	}
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(b.Score, a.Score), a.Index-b.Index) })
	return matches[:min(len(matches), limit)]
}
