package run

import (
	"context"
	"fmt"
	"strings"

	"github.com/locum/locum/internal/config/role"
	"github.com/locum/locum/internal/run/prompt"
	"github.com/locum/locum/internal/util/lists"
	"github.com/locum/locum/internal/util/text"
)

// firstBrief readies the delegate's first turn, and returns what it is to be told. A run without a delegate needs no brief.
func (j *job) firstBrief(ctx context.Context) (brief prompt.Brief, err error) {
	if !j.plan.Delegates() {
		return brief, nil
	}
	request := j.plan.Request
	brief = prompt.Brief{
		ReadOnly: !j.plan.Policy.WantsChange, Instructions: request.Instructions, Scope: j.plan.Scope,
		Task: request.Task, Context: request.Context,
	}
	for _, c := range j.verifier.Plan.Checks {
		brief.Checks = append(brief.Checks, c.Command)
	}
	if r := j.plan.Role; r.Name != "" {
		if lost := role.Missing(j.copy.Tree, r.Requires); len(lost) > 0 {
			return brief, fmt.Errorf("setup error: role %s requires %s, which git ignores, so no delegate sees it: bring it in with --include",
				r.Name, text.List(lost, 10))
		}
		brief = withRole(brief, r)
	}
	if j.plan.Role.Judges() {
		brief, err = j.withSubjects(ctx, brief)
		if err != nil {
			return brief, err
		}
	}
	if j.story.earlier != nil {
		brief, err = j.carryOn(ctx, brief)
		if err != nil {
			return brief, err
		}
	}
	return brief, j.chooseModel(ctx)
}

// withRole adds a role's instructions, its scopes and the form of its verdict to a brief.
func withRole(brief prompt.Brief, r role.Role) prompt.Brief {
	parts := []string{"Your role is: " + r.Name + ".", r.Instructions, brief.Instructions}
	for _, limit := range r.Scopes {
		if len(brief.Scope) == 0 {
			brief.Scope = limit
		} else {
			parts = append(parts, "Whatever else is allowed below, change nothing outside: "+limit.String())
		}
	}
	parts = append(parts, r.Verdict.Form())
	brief.Instructions = strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), "\n\n")
	return brief
}
