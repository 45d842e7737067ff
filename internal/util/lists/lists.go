// Package lists has the operations on slices that the standard library lacks.
package lists

import "slices"

// Union returns a new list of the items of a, followed by those of b that are not in it yet.
func Union[T comparable](a, b []T) []T {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// Filter returns a new list of the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}
