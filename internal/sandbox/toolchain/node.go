package toolchain

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/locum/locum/internal/util/text"
)

func (s *setup) node() {
	rc := npmSettingsFile()
	saved := settings(rc)
	setting := func(name string) string {
		variable := "npm_config_" + strings.ReplaceAll(name, "-", "_")
		value := orEnv(variable, orEnv(strings.ToUpper(variable), saved[name]))
		if rest, ok := strings.CutPrefix(value, "~/"); ok {
			return home(rest)
		}
		return value
	}

	s.own("npm_config_cache", "npm")
	s.set("npm_config_update_notifier", "false")
	if s.Offline {
		s.set("npm_config_prefer_offline", "true")
		s.set("npm_config_fetch_retries", "0")
	}
	s.own("PNPM_HOME", "pnpm")
	s.own("COREPACK_HOME", "corepack")
	s.own("YARN_GLOBAL_FOLDER", "yarn")
	s.own("BUN_INSTALL_CACHE_DIR", "bun")
	delete(s.env, "YARN_CACHE_FOLDER") // Yarn 1 then follows XDG_CACHE_HOME.
	s.keep("PLAYWRIGHT_BROWSERS_PATH", userCache("ms-playwright"))
	s.keep("PUPPETEER_CACHE_DIR", home(".cache/puppeteer"))
	s.keep("CYPRESS_CACHE_FOLDER", userCache("Cypress"))
	s.pnpmSettings()
	s.deno()
	if !s.uses("package.json") {
		return
	}

	s.lend(loan{from: userCache("node-gyp"), to: "xdg/node-gyp", all: "[0-9]*", units: "*"})
	s.lend(loan{
		from: orEnv("COREPACK_HOME", xdg("CACHE", ".cache", "node/corepack")), to: "corepack",
		all: "v1/*/* lastKnownGood.json", units: "v1/", copied: "lastKnownGood.json",
	})
	switch {
	case s.uses("pnpm-lock.yaml pnpm-workspace.yaml"):
		s.pnpmStore(setting("store-dir"))
	case s.uses("yarn.lock"):
		s.lend(loan{from: orEnv("YARN_GLOBAL_FOLDER", home(".yarn/berry")), to: "yarn", all: "cache/*.zip"})
		classic := native("Caches/Yarn", xdg("CACHE", ".cache", "yarn"))
		if os.Getuid() == 0 && !exists(classic) {
			classic = "/usr/local/share/.cache/yarn"
		}
		s.lend(loan{from: orEnv("YARN_CACHE_FOLDER", classic), to: "xdg/yarn", all: "v6/npm-*", units: "v6/"})
	case s.uses("bun.lock bun.lockb"):
		from := orEnv("BUN_INSTALL_CACHE_DIR", filepath.Join(orEnv("BUN_INSTALL", home(".bun")), "install/cache"))
		s.lend(loan{from: from, to: "bun", all: "[^@]*@* @*/*@* *.npm", units: "*"})
	default:
		s.lend(loan{
			from: filepath.Join(cmp.Or(setting("cache"), home(".npm")), "_cacache"), to: "npm/_cacache",
			all: "content-v2 index-v5", copied: "index-v5/", lockfile: "package-lock.json", wanted: npmWanted,
		})
	}
}

// nodeSettings offers a package manager's files. Copies open in place only if it is used, since that can slow every process.
func (s *setup) nodeSettings(isUsed bool, files ...string) {
	if !isUsed {
		s.offer("npm", "", files...)
		return
	}
	for _, file := range files {
		s.offerInPlace("npm", file, nil)
	}
}

func (s *setup) yarnAndBunSettings() {
	isUsed := s.uses("yarn.lock .yarnrc .yarnrc.yml bun.lock bun.lockb bunfig.toml")
	s.nodeSettings(isUsed, home(".yarnrc"), home(".yarnrc.yml"), home(".bunfig.toml"), xdg("CONFIG", ".config", ".bunfig.toml"))
	// Both read npm's settings in the home folder, whatever npm's variable says.
	i := slices.IndexFunc(s.Withheld, func(w Withheld) bool { return w.Path == home(".npmrc") })
	if isUsed && i >= 0 {
		s.Withheld[i].StandIn = s.env["npm_config_userconfig"]
	}
}

func npmSettingsFile() string {
	return orEnv("npm_config_userconfig", orEnv("NPM_CONFIG_USERCONFIG", home(".npmrc")))
}

// npmWanted returns where the cache keeps each tarball that a lockfile names by its digest.
func npmWanted(_ string, lock []byte) []string {
	var names []string
	for _, match := range regexp.MustCompile(`\b(sha512|sha1)-([A-Za-z0-9+/]{27,}=*)`).FindAllSubmatch(lock, -1) {
		if digest, err := base64.StdEncoding.DecodeString(string(match[2])); err == nil {
			names = append(names, fmt.Sprintf("content-v2/%s/%x/%x/%x", match[1], digest[:1], digest[1:2], digest[2:]))
		}
	}
	return names
}

// pnpmSettings tells pnpm to copy from the box's store. Left to itself, it would make a store inside the project,
// and hard-link the lent links.
//
// Before version 11 it reads only npm's variables, and npm warns about those that it does not know. So a script
// that stands in for pnpm sets them, and other programs get them only if they might go round that script.
func (s *setup) pnpmSettings() {
	forPnpm := map[string]string{"store_dir": filepath.Join(s.CacheRoot, "pnpm/store"), "package_import_method": "clone-or-copy"}
	var assignments []string
	for name, value := range forPnpm {
		s.set("pnpm_config_"+name, value)
		assignments = append(assignments, "npm_config_"+name+"="+text.ShellWord(value))
	}
	standsIn := s.standIn("pnpm", assignments)
	// An agent may start a login shell, which sets PATH anew.
	if s.uses("pnpm-lock.yaml pnpm-workspace.yaml") && (!standsIn || !s.Pass) {
		for name, value := range forPnpm {
			s.set("npm_config_"+name, value)
		}
	}
}

// standIn puts a script first on PATH that starts the user's program with more variables. It reports whether it could.
func (s *setup) standIn(name string, assignments []string) bool {
	program, err := exec.LookPath(name)
	if err != nil {
		return false
	}
	if inWorkspace, ok := s.moved(program); ok {
		program = inWorkspace
	}
	script := "#!/bin/sh\nexport " + strings.Join(assignments, " ") + "\nexec " + text.ShellWord(program) + " \"$@\"\n"
	bin := filepath.Join(s.Temp, name+"-bin")
	if err := os.Mkdir(bin, 0o700); err != nil {
		return false
	}
	if err := os.WriteFile(filepath.Join(bin, name), []byte(script), 0o700); err != nil {
		return false
	}
	s.env["PATH"] = bin + ":" + s.env["PATH"]
	return true
}

// deno lends the modules and packages that Deno has downloaded, but nothing that it has compiled.
func (s *setup) deno() {
	s.own("DENO_DIR", "deno")
	if s.uses("deno.json deno.jsonc deno.lock") {
		s.lend(loan{from: orEnv("DENO_DIR", userCache("deno")), to: "deno", all: "remote/*/* deps/*/* npm/*/[^@]*/* npm/*/@*/*/*", units: "npm/"})
	}
}

// pnpmStore lends the user's store, and tells the workspace's node_modules that it came from the box's.
// Otherwise pnpm refuses to add a package, and asks to install everything again.
func (s *setup) pnpmStore(configured string) {
	pnpmHome := orEnv("PNPM_HOME", native("pnpm", xdg("DATA", ".local/share", "pnpm")))
	s.lend(loan{from: filepath.Join(pnpmHome, ".tools"), to: "pnpm/.tools", all: "*/[0-9]* @*/*/[0-9]*", units: "*"})
	s.lend(loan{
		from: cmp.Or(configured, filepath.Join(pnpmHome, "store")), to: "pnpm/store",
		all: "v*/files v*/index v*/file+*",
	})
	s.lend(loan{from: userCache("pnpm"), to: "xdg/pnpm", all: "metadata*"})
	if s.ReadOnly {
		return
	}
	storeDir := regexp.MustCompile(`(?m)^(\s*"?storeDir"?: ).*/(v\d+)["']?`)
	for _, lock := range s.files["pnpm-lock.yaml"] {
		name := path.Join(path.Dir(lock), "node_modules/.modules.yaml")
		old := s.read(name)
		text := storeDir.ReplaceAllFunc(old, func(line []byte) []byte {
			parts := storeDir.FindSubmatch(line)
			return fmt.Append(nil, string(parts[1]), strconv.Quote(filepath.Join(s.CacheRoot, "pnpm/store", string(parts[2]))))
		})
		if !bytes.Equal(text, old) {
			_ = replace(s.tree, name, bytes.NewReader(text))
		}
	}
}
