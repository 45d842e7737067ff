package doctor

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/op/doctor/sealcheck"
	"github.com/locum/locum/internal/run/confine"
	"github.com/locum/locum/internal/sandbox"
)

const reportRemedy = "please report this, with the output of \"locum doctor --report\""

func examineEnforcer(site confine.Site, err error) Diagnosis {
	switch {
	case err != nil:
		return Diagnosis{"confinement", Broken, err.Error(), "docs/security.md says what each enforcer needs"}
	case site.Unconfined():
		return Diagnosis{"confinement", Doubtful, "off: a delegate can touch all your files", "unset LOCUM_SANDBOX, or remove sandbox from your settings"}
	}
	found := Diagnosis{Name: "confinement", State: Fine, Detail: string(site.Enforcer)}
	if site.SharesLoopback() {
		found.Detail += "; a run shares your loopback, and is kept only from the ports that are in use when it starts"
	}
	if site.Enforcer == sandbox.Landlock && site.Settings.Sandbox == "" && appArmorRestrictsNamespaces() {
		found.Remedy = "AppArmor withholds the stronger namespace enforcer: locum's .deb has a profile that grants it (docs/install.md)"
	}
	return found
}

func appArmorRestrictsNamespaces() bool {
	// Only Ubuntu's kernels have this setting.
	value, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	return strings.TrimSpace(string(value)) == "1"
}

// examineSeal tries confinement for real. It has nothing to say where nothing is confined.
func examineSeal(ctx context.Context, site confine.Site) []Diagnosis {
	if site.Enforcer == "" || site.Unconfined() {
		return nil
	}
	report, err := sealcheck.Run(ctx, site)
	if err != nil {
		return []Diagnosis{{"seal", Broken, "could not be tried: " + err.Error(), reportRemedy}}
	}
	// What goes away without the user's exceptions is their choice, and no fault of the sandbox.
	strict := report
	if len(report.Faults) > 0 {
		strict, err = sealcheck.Run(ctx, withoutExceptions(site))
		if err != nil {
			strict = report
		}
	}
	return describeSeal(report, strict)
}

func withoutExceptions(site confine.Site) confine.Site {
	site.Settings.Access = config.Access{}
	site.Settings.Network = ""
	return site
}

// describeSeal gives a line to each topic that went wrong. The others share two lines, which name only what held.
func describeSeal(report, strict sealcheck.Report) []Diagnosis {
	var faults []Diagnosis
	holding := func(topics ...sealcheck.Topic) []string {
		var names []string
		for _, topic := range topics {
			detail := strings.Join(report.Faults[topic], "; ")
			switch {
			case detail != "" && len(strict.Faults[topic]) == 0:
				faults = append(faults, Diagnosis{string(topic), Doubtful, detail, "your settings allow that: see allow_read, allow_write, allow_hosts and network"})
			case detail != "":
				faults = append(faults, Diagnosis{string(topic), Broken, detail, reportRemedy})
			case topic == sealcheck.HereDocuments:
				names = append(names, string(topic)+" ("+strings.Join(report.Shells, ", ")+")")
			default:
				names = append(names, string(topic))
			}
		}
		return names
	}

	var fine []Diagnosis
	if names := holding(sealcheck.Reads, sealcheck.Writes, sealcheck.Connections); len(names) > 0 {
		fine = append(fine, Diagnosis{Name: "seal", State: Fine, Detail: "forbidden " + inWords(names) + " fail"})
	}
	if names := holding(sealcheck.TemporaryFiles, sealcheck.HereDocuments, sealcheck.Sockets, sealcheck.CleanUp); len(names) > 0 {
		fine = append(fine, Diagnosis{Name: "inside", State: Fine, Detail: inWords(names) + " work"})
	}
	return slices.Concat(fine, faults)
}

// inWords joins one or more names as a sentence would.
func inWords(names []string) string {
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}
