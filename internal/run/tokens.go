package run

import "github.com/locum/locum/internal/record"

// tally is what the live result needs in order to show the tokens of a turn that is still going.
type tally struct {
	// before is the run as it stood when the turn began.
	before record.Result
	// saved is how much of the turn's own usage the live result holds.
	saved record.Usage
}

// hearDelegate logs one of the agent's events. New tokens are saved first, since onlookers read the result when the log grows.
func (j *job) hearDelegate(e record.Event) {
	if e.Usage != (record.Usage{}) && e.Usage != j.tally.saved {
		j.tally.saved = e.Usage
		live := j.tally.before
		live.Usage = live.Usage.Plus(e.Usage)
		j.supervisor.save(live)
	}
	j.supervisor.emit(e)
}
