package seatbelt

import (
	"fmt"
	"strings"
)

// In a profile the last rule that matches wins, except that a rule for one operation outranks any for a family with a *.

// processRules keep a process from the user's others: from signalling them, reading their memory or environment,
// and having the system start one for it. A preference that it wrote would reach programs outside.
const processRules = `(deny signal process-info* mach-priv-task-port)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow mach-priv-task-port (target same-sandbox))
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(deny appleevent-send lsopen job-creation user-preference-write)
`

// preferenceRules hide the preferences of the user's programs, which a service would read out of the hidden home folder.
// The system's own stay, and so do those by which an administrator manages the agents.
const preferenceRules = `(deny user-preference-read)
(allow user-preference-read (preference-domain "kCFPreferencesAnyApplication" "com.apple.security" "com.anthropic.claudecode" "com.openai.codex"))
`

// fileRules make everything read-only, and close every socket.
// The two fcntl commands are F_MAKECOMPRESSED and F_TRANSFEREXTENTS, which change a file that is open only for reading.
const fileRules = `(deny file-write*)
(deny system-fcntl (fcntl-command 80 110))
(deny network-outbound (remote unix-socket (subpath "/")))
(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|fd/[0-9]+|dtracehelper)$"))
`

// terminalRules leave a process the terminals that it opened itself, which the kernel marks with an extension.
const terminalRules = `(allow pseudo-tty)
(deny file-read-data (regex #"^/dev/ttys[0-9]+$"))
(allow file-read-data file-write* (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

// services are the system's that programs need. Any other could act for a process outside its sandbox,
// as those of the clipboard, of Docker Desktop and of background downloads would.
var services = []string{
	// Users, groups and their folders.
	"system.opendirectoryd.libinfo", "system.opendirectoryd.membership", "bsd.dirhelper",
	// Logs, notifications, changes to files, power and preferences.
	"logd", "system.logger", "system.notification_center", "distributed_notifications@Uv3", "FSEvents",
	"PowerManagement.control", "cfprefsd.daemon", "cfprefsd.agent",
	// Fonts and file types, without which Java and image libraries stop.
	"fonts", "FontObjectsServer", "lsd.mapdb", "coreservices.launchservicesd",
	// Certificates and the keychain. A keychain opens only for a process that may read its file.
	"trustd.agent", "ocspd", "SecurityServer", "securityd.xpc",
	// The network's settings, for which HTTP libraries ask as they start.
	"networkd", "SystemConfiguration.configd", "SystemConfiguration.DNSConfiguration",
}

// systemRules are the same for every view.
func systemRules() string {
	var rules strings.Builder
	rules.WriteString("(version 1)\n(allow default)\n" + processRules + preferenceRules + fileRules + terminalRules)
	rules.WriteString("(deny mach-lookup)\n(allow mach-lookup (local-name \"com.apple.cfprefsd.agent\")")
	for _, name := range services {
		fmt.Fprintf(&rules, "\n  (global-name \"com.apple.%s\")", name)
	}
	rules.WriteString(")\n")
	return rules.String()
}
