package agywrap

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/op/evidence"
	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/repo/workspace"
	"github.com/locum/locum/internal/run"
)

// Find returns the bundle with that run id in dir's project, or "".
func Find(core *run.Core, dir, id string) string {
	project, _ := workspace.Find(dir)                          // dir may still have bundles
	r, _ := core.Ledger.Stored(core.Ledger.Export(dir, id).ID) // without a run, it is only looked for nearby
	for _, root := range []string{dir, project.Root, r.Dir} {
		bundle := filepath.Join(root, runsFolder, id)
		if info, err := os.Stat(bundle); err == nil && info.IsDir() && root != "" && validID(id) {
			return bundle
		}
	}
	return ""
}

// AuditExport adds to the audit of a stored run that of the bundle which the wrapper wrote for it, if that is still there.
func AuditExport(ctx context.Context, core *run.Core, a *evidence.Audit) {
	id := filepath.Base(a.Bundle)
	r, _ := core.Ledger.Stored(id) // a has said what is wrong with it
	name := r.Labels[record.ExportLabel]
	if bundle := Find(core, r.Dir, name); bundle != "" && core.Ledger.ExportOf(r).ID != "" {
		for _, problem := range Audit(ctx, core, bundle).Problems {
			a.Want(false, "in %s: %s", bundle, problem)
		}
	}
}

// Audit checks one of the wrapper's bundles, in its place or copied elsewhere.
func Audit(ctx context.Context, core *run.Core, dir string) *evidence.Audit {
	a := evidence.AuditFiles(dir)
	var r struct {
		Status       record.Status
		RunID        string   `json:"run_id"`
		LocumID      string   `json:"locum_run_id"`
		Launched     bool     `json:"agy_launched"`
		ChangedPaths []string `json:"changed_paths"`
		Receipt      struct {
			Attestation struct{ Artifact, SHA256 string } `json:"output_attestation"`
		}
	}
	if !a.Load(record.ResultFile, &r) {
		return a
	}
	a.ID, a.Status, a.Delegated = r.RunID, string(r.Status), r.Launched
	projection, _ := a.Read(projectionFile) // a missing file has no status either
	a.Want(bytes.Contains(projection, []byte("\nStatus: "+a.Status+"\n")), "%s has another status than %s", projectionFile, record.ResultFile)
	a.Rebuild(ctx, r.ChangedPaths)
	diff, _ := a.Read(patchFile)
	proved, _ := a.Read(record.PatchDir + "/changes.diff")
	a.Want(bytes.Equal(diff, proved), "%s is not the diff that rebuilds the result", patchFile)
	if r.Launched {
		attested := r.Receipt.Attestation
		artifact, err := a.Read(filepath.Base(attested.Artifact))
		a.Want(err == nil && hashOf(string(artifact)) == attested.SHA256, "%s does not match the receipt's attestation", attested.Artifact)
		var checks struct{ Required, Passed bool }
		if a.Load(checksFile, &checks) {
			a.Want(!r.Status.Passed() || !checks.Required || checks.Passed, "%s says %s, but the required checks did not pass", record.ResultFile, r.Status)
		}
	}
	if note := exportNote(core, dir, r.LocumID); note.ID != "" {
		a.Anchor(note.Digest)
	}
	return a
}

// exportNote finds the store's note of a bundle: by its place, which an edit cannot change, or else by the run that it names.
func exportNote(core *run.Core, dir, id string) record.Export {
	if root, inPlace := strings.CutSuffix(filepath.Dir(dir), runsFolder); inPlace {
		if note := core.Ledger.Export(root, filepath.Base(dir)); note.ID != "" {
			return note
		}
	}
	r, err := core.Ledger.Stored(filepath.Base(id))
	if err != nil {
		return record.Export{}
	}
	return core.Ledger.ExportOf(r)
}
