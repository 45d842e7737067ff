package registry

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/locum/locum/internal/sandbox/egress"
)

// cargoQuestion makes cargo turn to its default registry, which none of its commands prints.
const cargoQuestion = "cargo search locum"

// askCargo gives cargo an empty home and a proxy that refuses everything, and returns the host that it asked for.
func askCargo(ctx context.Context, program string, args []string) (rules []egress.Rule, answered bool) {
	home, err := os.MkdirTemp("", "locum-cargo-")
	if err != nil {
		return nil, false
	}
	defer os.RemoveAll(home)
	proxy, err := egress.StartProxy(egress.List{})
	if err != nil {
		return nil, false
	}
	defer proxy.Close()

	cmd := outsideProjects(ctx, program, args)
	cmd.Env = append(cmd.Env, "CARGO_HOME="+home, fmt.Sprintf("CARGO_HTTP_PROXY=http://127.0.0.1:%d", proxy.Port()), "no_proxy=", "NO_PROXY=",
		"CARGO_NET_RETRY=0", "CARGO_NET_OFFLINE=false", "CARGO_NET_GIT_FETCH_WITH_CLI=false", "CARGO_REGISTRIES_CRATES_IO_PROTOCOL=sparse")
	output, _ := cmd.CombinedOutput() // It is meant to fail.
	// An old cargo asks for an index in git. That lies on a forge, which would take uploads too.
	if bytes.Contains(output, []byte("config.json")) {
		for _, host := range proxy.Denied() {
			rules = append(rules, rulesIn("https://"+host, cargoSample)...)
		}
	}
	return rules, ctx.Err() == nil
}

// usedByCargo returns the registries that cargo has an index of. It calls each index's folder after the host.
func usedByCargo() []egress.Rule {
	var rules []egress.Rule
	for _, file := range glob(cargoHome(), "registry/index/*-*/config.json") {
		folder := filepath.Dir(file)
		// An index in git lies on a forge, which would take uploads too.
		if _, err := os.Stat(folder + "/.git"); err == nil {
			continue
		}
		name := filepath.Base(folder)
		rules = append(rules, rulesIn("https://"+name[:strings.LastIndex(name, "-")], cargoSample)...)
	}
	return rules
}
