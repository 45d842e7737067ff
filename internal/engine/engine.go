// Package engine defines what the core needs from a coding agent. Its subpackages drive one agent each.
package engine

import (
	"context"
	"time"

	"github.com/locum/locum/internal/record"
	"github.com/locum/locum/internal/util/keyhelper"
	"github.com/locum/locum/internal/util/launch"
)

// Engine drives one kind of agent.
type Engine interface {
	Name() string
	// Locate returns the agent's executable, or an error that says how to get it. It starts no process.
	Locate(o Options) (string, error)
	// Prepare readies o.State and says what the agent needs. It starts no process.
	// A *Failure gives the run its status.
	Prepare(o Options) (Needs, error)
	// Open returns a session whose processes all start through l. They end when ctx does.
	Open(ctx context.Context, l launch.Launcher, o Options) (Session, error)
}

// OptionChecker is an engine that can refuse options before a run starts. It starts no process and writes nothing.
type OptionChecker interface {
	CheckOptions(o Options) error
}

// AuthChecker is an engine that can tell, without starting a process, that its agent has no way to sign in.
type AuthChecker interface {
	CheckAuth() error
}

// Session is one conversation. Turns do not overlap.
type Session interface {
	// Turn sends one prompt and reports its events, one at a time, until it ends or ctx does.
	// It always returns what it has, even after a cancel: the caller tells a cancel from a timeout.
	Turn(ctx context.Context, p Prompt, emit func(record.Event)) Outcome
	// Close returns once no process is left. Closing twice is safe.
	Close() error
}

// Options choose and configure the agent for one session.
type Options struct {
	// Program replaces the executable found on PATH.
	Program string
	// Command is the command engine's shell line.
	Command string
	Model   string
	Effort  string
	Agent   string
	// Uses is the model, as PROVIDER/MODEL, that an agent with many providers is known to take for these options.
	Uses string
	// AllProviders gives such an agent every provider's credentials. It is for questions, in which no model acts.
	AllProviders bool
	// ReadOnly says that the workspace cannot be written. The launcher enforces it; the agent is also told.
	ReadOnly bool
	// AskPermission keeps the agent's own approval rules on.
	AskPermission bool
	// ProjectHooks says that the user trusts the hooks or extensions that the project has for this agent.
	ProjectHooks bool
	// Conversation is the id to resume, or empty for a new one.
	Conversation string
	// State is a private folder, writable by the agent, that lasts as long as the conversation.
	State string
	// Cache is a folder for the engine's own lists. It is shared by all runs and hidden from the agent.
	Cache string
	// Gateway is for Prepare. Without one, the agent is given its keys.
	Gateway Gateway
}

// Gateway keeps API keys outside a run, and adds them to the agent's requests.
type Gateway interface {
	// Placeholder returns what the agent gets in place of a key.
	Placeholder(key string) string
	// Move returns the URL that stands for baseURL. There alone, the key's placeholder is exchanged for the key:
	// in the usual places of a key, and in the headers that are named.
	Move(baseURL, key string, headers ...string) (string, error)
	// Admit is Move for a dummy word that the agent may send in place of a key. The word stands for itself.
	Admit(baseURL, word string) error
	// Helper returns a name that the other methods take in place of the key which c prints. It starts no process.
	Helper(c keyhelper.Command) string
}

// Needs is what an agent must have, beyond its workspace and Options.State.
type Needs struct {
	// Env names variables to pass on from the user's environment. A final * matches any ending.
	Env []string
	// Set gives variables a value, in place of the user's.
	Set map[string]string
	// Conceal, if set, puts placeholders in place of the keys in a variable's value.
	Conceal func(string) string
	// Hosts are the well-known hosts that it reaches over HTTPS, and Servers the URLs that the user configured for it.
	Hosts, Servers []string
	// QuietHosts are those that it tries by itself and works without, so that refusing them is no news.
	QuietHosts []string
	// Read and Write are paths to leave readable or writable.
	Read, Write []string
	// SameDir is true when a conversation resumes only in the directory where it began.
	SameDir bool
	// Undecided is true when credentials were held back because only the agent can tell which provider it will use.
	// The engine is then a ModelFinder, whose answer belongs in Options.Uses.
	Undecided bool
	// Exposed are the API keys that the agent would hold itself. It takes a turn only if the user has agreed to each.
	Exposed []ExposedKey
	// Login is set when the agent is lent a subscription login, which it cannot refresh inside a run.
	Login *Login
	// Finish, if set, runs once the agent's processes have ended. It removes the copies of the user's files.
	Finish func() error
}

// ExposedKey is an API key that cannot stay behind the gateway.
type ExposedKey struct {
	Provider, Key string
	// Reason completes "because", and gives the way to keep the key outside if there is one.
	Reason string
}

// Login is the way to renew a subscription login.
type Login struct {
	// Env names the variables that the agent's program needs for that, beyond Needs.Env.
	Env []string
	// Expired reports whether the login that was lent is known to be stale. Otherwise only a failure tells.
	Expired func() bool
	// Renew has the agent's own program refresh the login, unless someone else already has. outside starts it unconfined.
	// It reports whether a new process of the agent's would find a newer login.
	Renew func(ctx context.Context, outside launch.Launcher) (bool, error)
}

// ImageLimit is the size of the largest image, in bytes.
const ImageLimit = 20 << 20

// Prompt is one turn's input.
type Prompt struct {
	Text string
	// Recap, if set, replaces Text where the agent is found to have lost the conversation before Text is sent.
	Recap string
	// Images are paths of files that the agent can read.
	Images []string
}

// Outcome is how a turn ended.
type Outcome struct {
	// Failure is nil when the turn succeeded.
	Failure *Failure
	// Answer is the final message alone, or what there was of it.
	Answer       string
	Conversation string
	// Afresh is true when a conversation was to be resumed and the agent began another.
	Afresh bool
	// Model is the model that answered, if the agent says.
	Model string
	// Usage is this turn's alone.
	Usage record.Usage
	// ContextTokens is the size of the turn's last model call, if the agent says.
	ContextTokens int64
	// Worked is true once the agent has called a tool or written text. Such a turn is never retried.
	Worked bool
	// ExitCode is that of the turn's process, if it has ended.
	ExitCode      *int
	DeniedActions []string
	Subagents     []string
	Warnings      []string
}

// Failure is an ending that has a status of its own.
type Failure struct {
	Status record.Status
	// Message names the cause and the remedy.
	Message string
	// Transient is true when the same turn may well succeed if sent again.
	Transient bool
	// Resets is when exhausted quota returns, if known.
	Resets time.Time
}

func (f *Failure) Error() string { return f.Message }
