package cli

import (
	"bufio"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/config"
	"github.com/locum/locum/internal/engine/agy"
	"github.com/locum/locum/internal/front/term"
)

// askSignIn lets a person at a terminal make agy's one-time sign-in choice, and reports whether they did.
func (a *app) askSignIn(ctx context.Context, engine string) bool {
	settings, err := a.core.Settings(a.dir)
	if err != nil || engine != agy.Name || settings.Agy.Auth != "" || !term.IsTerminal(a.In) || !term.IsTerminal(a.Err) {
		return false
	}
	style := term.StyleFor(a.Err)
	choices := agy.AuthChoices()
	fmt.Fprintf(a.Err, "%s\n\n%s\n\n", style.Bold("How should agy sign in?"), agy.AuthNotice)
	for i, c := range choices {
		fmt.Fprintf(a.Err, "  %d) %s %s\n", i+1, style.Accent(fmt.Sprintf("%-8s", c.Value)), c.Description)
	}
	fmt.Fprintf(a.Err, "\nChoose 1 to %d, or press Enter to stop: ", len(choices))
	answer := a.readLine(ctx)
	for i, c := range choices {
		if answer != strconv.Itoa(i+1) && !strings.EqualFold(answer, c.Value) {
			continue
		}
		if err := config.SaveAgyAuth(a.core.Paths, c.Value); err != nil {
			a.note("locum: save the choice: %v", err)
			return false
		}
		a.note("Saved as agy.auth in %s\n", a.core.Paths.UserFile())
		return true
	}
	return false
}

// readLine returns "" if the input or ctx ends first.
func (a *app) readLine(ctx context.Context) string {
	line, _ := interruptibly(ctx, func() (string, error) { return bufio.NewReader(a.In).ReadString('\n') })
	return strings.TrimSpace(line)
}
