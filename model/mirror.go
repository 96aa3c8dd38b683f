package model

import "strings"

// undirected maps the words for opposite directions to one word.
var undirected = strings.NewReplacer("left", "right", "anticlockwise", "clockwise", "counterclockwise", "clockwise", "ccw", "cw")

// MirrorPair finds two classes whose names say that each is the other's mirror image.
func MirrorPair(classes []string) (a, b string, found bool) {
	seen := map[string]string{}
	for _, class := range classes {
		words := strings.FieldsFunc(strings.ToLower(class), func(r rune) bool { return strings.ContainsRune(" _-()", r) })
		for i, word := range words {
			if word == "l" || word == "r" {
				words[i] = "right"
			}
		}
		key := undirected.Replace(strings.Join(words, ""))
		if other, ok := seen[key]; ok {
			return other, class, true
		}
		seen[key] = class
	}
	return "", "", false
}
