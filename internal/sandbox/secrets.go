package sandbox

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/locum/locum/internal/util/dirs"
)

// Where credentials usually are. They stay hidden inside a folder that is opened, and wherever a link has moved them.
const (
	secretsInHome = `
		.ssh .gnupg .password-store .pki .netrc .git-credentials .git-credential-cache .cache/git/credential
		.aws .azure .kube .docker .oci .vault-token .terraform.d/credentials.tfrc.json .terraformrc .boto .s3cfg .fly
		.pgpass .my.cnf .pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml
		.m2/settings-security.xml .composer/auth.json .cache/huggingface/token .cache/huggingface/stored_tokens
		.bash_history .zsh_history .mozilla .Xauthority Library/Cookies
		.gemini .claude .claude.json .claude.json.backup .codex .pi`
	secretsInConfig = `
		gh hub glab-cli gcloud doctl op rclone sops github-copilot git/credentials containers/auth.json pnpm/auth.ini
		composer/auth.json pypoetry/auth.toml google-chrome chromium BraveSoftware opencode mise/age.txt`
	secretsInData    = "opencode keyrings kwalletd uv/credentials python_keyring"
	secretsVariables = `
		CLAUDE_CONFIG_DIR CODEX_HOME PI_CODING_AGENT_DIR GH_CONFIG_DIR CLOUDSDK_CONFIG GOOGLE_APPLICATION_CREDENTIALS
		AWS_SHARED_CREDENTIALS_FILE AZURE_CONFIG_DIR KUBECONFIG DOCKER_CONFIG GNUPGHOME NETRC XAUTHORITY
		SSH_AUTH_SOCK DOCKER_HOST CLAUDE_SECURESTORAGE_CONFIG_DIR OPENCODE_CONFIG OPENCODE_DB`
	// The sockets are named because one mounted into a container is in no list that the kernel gives.
	secretsInSystem = `
		/run/secrets /run/credentials /run/dbus /run/docker.sock /run/docker /run/containerd /run/podman /run/host-services`
)

// secretPaths lists the credential files and folders that exist.
func secretPaths() []string {
	homes := []string{os.Getenv("HOME")}
	if u, err := user.Current(); err == nil && u.HomeDir != homes[0] {
		homes = append(homes, u.HomeDir)
	}
	paths := strings.Fields(secretsInSystem)
	add := func(dir, names string) {
		for name := range strings.FieldsSeq(names) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	for _, home := range homes {
		add(home, secretsInHome)
		add(filepath.Join(home, ".config"), secretsInConfig)
		add(filepath.Join(home, ".local/share"), secretsInData)
	}
	add(os.Getenv("XDG_CONFIG_HOME"), secretsInConfig)
	add(os.Getenv("XDG_DATA_HOME"), secretsInData)
	add(os.Getenv("CARGO_HOME"), "credentials credentials.toml")
	add(os.Getenv("GEMINI_CLI_HOME"), ".gemini")
	add(os.Getenv("MISE_CONFIG_DIR"), "age.txt")
	// SQLite keeps a database's newest rows beside it.
	paths = append(paths, os.Getenv("OPENCODE_DB")+"-wal")
	for name := range strings.FieldsSeq(secretsVariables) {
		paths = append(paths, filepath.SplitList(strings.TrimPrefix(os.Getenv(name), "unix://"))...)
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		// A variable may be set to the home folder, or to the null device to turn its file off.
		return !filepath.IsAbs(path) || path == os.DevNull || dirs.Within(filepath.Clean(path), homes[0]) || !exists(path)
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
