package record

// Resources are what the processes of a run's delegate and checks took from the machine.
type Resources struct {
	// PeakMemoryBytes is the most that one command held at once, with all that it started.
	PeakMemoryBytes int64 `json:"peak_memory_bytes"`
	// ProcessorSeconds is the time of all of them together.
	ProcessorSeconds float64 `json:"processor_seconds"`
}
