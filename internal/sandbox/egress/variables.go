package egress

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ownLoopback names the servers that a process reaches without a proxy.
const ownLoopback = "localhost,127.0.0.1,::1,0.0.0.0"

// proxyVariables name a proxy. The tools' own are among them, since those outrank a proxy in the tools' settings files.
var proxyVariables = []string{
	"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy",
	"npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "CARGO_HTTP_PROXY",
}

// RemoveProxies takes the user's proxies out of env. A private network cannot reach them, and their URLs may hold a password.
func RemoveProxies(env map[string]string) {
	names := slices.Concat(proxyVariables, []string{"ALL_PROXY", "NO_PROXY", "PIP_PROXY", "npm_config_noproxy"})
	maps.DeleteFunc(env, func(name, _ string) bool {
		return slices.ContainsFunc(names, func(known string) bool { return strings.EqualFold(name, known) })
	})
}

// SpareLoopback keeps the user's proxy, if env names one, from being asked for servers on the loopback.
func SpareLoopback(env map[string]string) {
	if env["HTTP_PROXY"]+env["http_proxy"]+env["HTTPS_PROXY"]+env["https_proxy"]+env["ALL_PROXY"]+env["all_proxy"] == "" {
		return
	}
	spared := []string{env["NO_PROXY"], env["no_proxy"], ownLoopback}
	spared = slices.DeleteFunc(slices.Compact(spared), func(list string) bool { return list == "" })
	env["NO_PROXY"] = strings.Join(spared, ",")
	env["no_proxy"] = env["NO_PROXY"]
}

// Announce sets the variables in env that make programs use the proxy.
func (p *Proxy) Announce(env map[string]string) {
	for _, name := range proxyVariables {
		env[name] = fmt.Sprintf("http://127.0.0.1:%d", p.Port())
	}
	SpareLoopback(env)
	// Node's fetch and the JVM ignore the usual variables, and Maven ignores the JVM's settings, unless they are told.
	env["NODE_USE_ENV_PROXY"] = "1"
	java := fmt.Sprintf("-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%d -Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%[1]d "+
		"-Daether.connector.http.useSystemProperties=true", p.Port())
	env["JAVA_TOOL_OPTIONS"] = strings.TrimSpace(env["JAVA_TOOL_OPTIONS"] + " " + java)
}
