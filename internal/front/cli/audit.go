package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/front/agywrap"
	"github.com/locum/locum/internal/front/audit"
	"github.com/locum/locum/internal/front/term"
	"github.com/locum/locum/internal/op/evidence"
	"github.com/locum/locum/internal/run/ledger"
	"github.com/locum/locum/internal/util/text"
	"github.com/locum/locum/internal/util/usage"
)

func (a *app) auditCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:   "audit ID|FOLDER... | TRANSCRIPT...",
		Short: "Verify a run's evidence, or whether Claude Code really delegated",
		Long: `Given a run's id or a bundle's folder, verify the bundle's hashes and rebuild the result from it.
These are hashes, not signatures: whoever can rewrite a bundle and locum's store can forge both.

Given Claude Code transcripts, say as JSON whether each shows a real delegation or work that
Claude did itself, and verify each bundle that it names.`,
		Example: `  locum audit last
  locum audit ci-artifacts/20270101T120000Z-0123456789ab
  locum audit ~/.claude/projects/*/SESSION.jsonl`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New(`name a run ("last"), a bundle's folder or a transcript`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			bundles, transcripts, err := a.auditTargets(cmd.Context(), args)
			switch {
			case err != nil:
				return err
			case len(bundles) > 0 && (len(transcripts) > 0 || output != ""):
				return usage.Errorf("audit runs apart from transcripts and --output")
			case len(bundles) > 0:
				return a.auditBundles(cmd.Context(), bundles)
			}
			return a.auditTranscripts(cmd.Context(), transcripts, output)
		},
	}
	cmd.Flags().StringVar(&output, "output", "", "write the audit of transcripts to `FILE`")
	return cmd
}

// auditTargets takes an argument for a run before it takes it for a path, since a project may have a folder named "last".
func (a *app) auditTargets(ctx context.Context, args []string) (bundles, transcripts []string, err error) {
	for _, arg := range args {
		if bundle := agywrap.Find(a.core, a.dir, arg); bundle != "" {
			bundles = append(bundles, bundle)
			continue
		}
		path := config.Expand(a.dir, arg)
		info, statErr := os.Stat(path)
		_, err := a.core.Ledger.Get(ctx, a.dir, arg)
		// A run's bundle is found whatever has become of the record in it.
		id, _ := a.core.Ledger.Resolve(a.dir, arg)
		switch {
		case id != "":
			bundles = append(bundles, a.core.Ledger.Bundle(id))
		case statErr == nil && info.IsDir():
			bundles = append(bundles, path)
		case statErr == nil:
			transcripts = append(transcripts, path)
		case errors.Is(err, ledger.ErrNoRun):
			return nil, nil, fmt.Errorf("%w, and there is no such file or folder", err)
		default:
			return nil, nil, err
		}
	}
	return bundles, transcripts, nil
}

// auditBundles reports on every bundle, and fails if any is not intact.
func (a *app) auditBundles(ctx context.Context, bundles []string) error {
	var outcome error
	for _, dir := range bundles {
		found := audit.Bundle(ctx, a.core, dir)
		if err := a.print(found, a.auditWording(found)); err != nil {
			return err
		}
		if !found.Passed {
			outcome = exitFailed
		}
	}
	return outcome
}

func (a *app) auditWording(found *evidence.Audit) string {
	s := a.style()
	facts := s.Dim(text.Name(found.Bundle))
	if !found.Passed {
		lines := []string{s.Bold(s.Bad("✗ not intact")) + "  " + facts}
		for _, problem := range found.Problems {
			lines = append(lines, text.Line(problem, 600))
		}
		return strings.Join(lines, "\n  ") + "\n"
	}
	lines := []string{
		s.Bold(s.Good("✓ intact")) + "  " + facts,
		fmt.Sprintf("run %s ended as %s", text.Name(found.ID), text.Name(found.Status)),
		fmt.Sprintf("%s match their hashes, and the patch rebuilds %s", text.Count(found.Files, "file"), text.Count(found.Rebuilt, "changed file")),
		"digest " + found.Digest,
	}
	if found.Anchored {
		lines = append(lines, "the digest is the one in locum's store")
	}
	lines = append(lines, s.Dim("These are hashes, not signatures: they do not show who wrote the bundle."))
	return strings.Join(lines, "\n  ") + "\n"
}

func (a *app) auditTranscripts(ctx context.Context, paths []string, output string) error {
	suite, err := audit.Transcripts(ctx, a.core, paths)
	if err != nil {
		return err
	}
	var compact, indented bytes.Buffer
	if err := term.JSON(&compact, suite); err != nil {
		return fmt.Errorf("encode the audit: %w", err)
	}
	if err := json.Indent(&indented, compact.Bytes(), "", "  "); err != nil {
		return fmt.Errorf("indent the audit: %w", err)
	}
	if output == "" {
		_, err = indented.WriteTo(a.Out)
	} else {
		err = os.WriteFile(config.Expand(a.dir, output), indented.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf("write the audit: %w", err)
	}
	if !suite.Passed {
		return exitFailed
	}
	return nil
}
