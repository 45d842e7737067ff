package run

import (
	"fmt"

	"github.com/dustin/go-humanize"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/dirs"
)

// withResources adds what the run's processes used, and a warning if stored runs alone no longer fit the disk limit.
func (j *job) withResources(r record.Result) record.Result {
	site := j.plan.Site
	used := site.Meter.Total()
	r.Resources = record.Resources{PeakMemoryBytes: used.PeakMemory, ProcessorSeconds: used.ProcessorTime.Seconds()}

	stored := j.core.Ledger.Store.Size() + dirs.Size(r.Bundle)
	if limit := int64(site.Settings.DiskLimit); stored > limit {
		r.Warn(fmt.Sprintf("stored runs take %s, which is over disk_limit (%s), so no workspace or cache is kept: "+
			"use \"locum discard\" or \"locum gc --runs AGE\", or raise the limit", humanize.Bytes(uint64(stored)), humanize.Bytes(uint64(limit))))
	}
	return r
}
