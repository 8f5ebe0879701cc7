package collation

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// Match is the bytes of a text, from From up to To, that equal a part.
type Match struct{ From, To int }

// search is the room in which matches are found.
type search struct {
	text, part         weighed
	partKey, candidate []byte
	matches            []Match
}

// weighed is a text as the weights of its letters, one after the other. Equal strings have equal weights.
type weighed struct {
	weights []byte
	// textOffsets and weightOffsets tell where each letter starts, and where the last one ends.
	textOffsets, weightOffsets []int
}

func (c *Collator) weigh(w *weighed, text []byte) {
	w.weights = w.weights[:0]
	w.textOffsets = append(w.textOffsets[:0], 0)
	w.weightOffsets = append(w.weightOffsets[:0], 0)
	for at := 0; at < len(text); {
		rest := text[at:]
		if c.locale == nil {
			_, size := utf8.DecodeRune(rest)
			at += size
			w.weights = c.AppendUntrimmedKey(w.weights, rest[:size])
		} else {
			size := c.locale.letterSize(rest, &c.search.candidate)
			at += size
			w.weights = c.locale.appendLetters(w.weights, rest[:size])
		}
		w.textOffsets = append(w.textOffsets, at)
		w.weightOffsets = append(w.weightOffsets, len(w.weights))
	}
}

// Matches lends, in order, all runs of whole letters in text that equal a part. They may overlap. An empty part has
// none.
func (c *Collator) Matches(text, part []byte) []Match {
	s := &c.search
	s.matches = s.matches[:0]
	c.weigh(&s.part, part)
	wanted := s.part.weights
	if len(wanted) == 0 {
		return nil
	}
	c.weigh(&s.text, text)
	s.partKey = c.AppendUntrimmedKey(s.partKey[:0], part)
	offsets := s.text.weightOffsets
	for first, offset := range offsets[:len(offsets)-1] {
		if offset == offsets[first+1] || !bytes.HasPrefix(s.text.weights[offset:], wanted) {
			continue
		}
		end, isWhole := slices.BinarySearch(offsets, offset+len(wanted))
		if !isWhole {
			continue
		}
		match := Match{s.text.textOffsets[first], s.text.textOffsets[end]}
		s.candidate = c.AppendUntrimmedKey(s.candidate[:0], text[match.From:match.To])
		if bytes.Equal(s.candidate, s.partKey) {
			s.matches = append(s.matches, match)
		}
	}
	return s.matches
}

// Separate is Matches without those that overlap an earlier one.
func (c *Collator) Separate(text, part []byte) []Match {
	matches := c.Matches(text, part)
	kept := matches[:0]
	for _, match := range matches {
		if len(kept) == 0 || match.From >= kept[len(kept)-1].To {
			kept = append(kept, match)
		}
	}
	return kept
}
