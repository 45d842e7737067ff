package main

import (
	"runtime"
	"runtime/debug"
)

// postponeFirstCollection lets the heap reach 20 MB, and not 4, before garbage is first collected. Later collections come as usual.
// Most commands end before that, and a run on a large project saves the three collections that would find nothing to free.
func postponeFirstCollection() {
	usual := debug.SetGCPercent(500)
	// The first collection finds this unreachable.
	sentinel := new(*int)
	runtime.AddCleanup(sentinel, func(percent int) { debug.SetGCPercent(percent) }, usual)
}
