package cli

import "github.com/spf13/cobra"

func helpTopics() []*cobra.Command {
	return []*cobra.Command{{
		Use:   "statuses",
		Short: "How a run can end, and the exit codes",
		Long: `How a run can end, and the exit code of run, continue, wait and check.

  0  patch_ready            a patch in scope, and no check failed ("verified" says whether any ran)
  0  success                a read-only task answered
  0  queued, running        not over yet (3 from a wait that ran out)
  1  no_changes             a writing task changed nothing
  1  checks_failed          the patch is kept, but not trusted
  1  out_of_scope_mutation  likewise: it reaches outside --scope
  1  rejected               a verifier, a reviewer or the worker itself found against the work
  1  plan_gap, test_conflict, path_missing
                            the delegate said why it is stuck
  1  denied, auth_required, quota_exhausted, timeout, no_output, cancelled, interrupted, error
                            it ended early; the partial patch is kept, and it can be continued
  1  no_output              also: a role gave no plain verdict, which is never a pass
  2                         bad usage or settings: nothing started

A patch_ready run also exits 1 when --apply or --branch could not be carried out.`,
	}}
}

// settingsHelp is the help of the config command.
const settingsHelp = `Read and change settings. A change keeps the file's comments and layout.

Flags win over LOCUM_* variables, those over the project's .locum/config.yaml, and that
over your own ~/.config/locum/config.yaml. An unknown key is an error.

In either file:
  engine, model, effort     the default delegate           LOCUM_ENGINE, LOCUM_MODEL, LOCUM_EFFORT
  timeout, silence          2h and 30m                     LOCUM_TIMEOUT, LOCUM_SILENCE
  repair                    0
  checks.commands           shell lines, run at the root   LOCUM_CHECK
  checks.setup              installs dependencies when a patch changes a manifest
  checks.network            private, or host
  checks.without            variables, hosts and paths that the tests may go without
  checks.ahead              true; false runs no check before its turn
  checks.known_failures     tests that do not count if they also fail without the patch
  checks.reports            globs of the JUnit XML files that your checks write
  checks.timeout            30m

Only in your own file, where "projects" maps a project's path to settings for it alone:
  include                   ignored paths to bring into the workspace
  env, check_env            variables to pass on; the second only to checks
  allow_read, allow_write   paths outside the workspace
  allow_hosts               HOST[:PORT] that runs may reach, such as localhost:5432
  network                   private, or host to give runs all of your network
  sandbox                   namespace, landlock, seatbelt or off   LOCUM_SANDBOX
  fallback                  engines that take over on quota or sign-in
  max_runs                  8 at once; more queue                  LOCUM_MAX_RUNS
  disk_limit                20GB of runs, workspaces and caches    LOCUM_DISK_LIMIT
  caps.memory               for one command: 80% of the machine's
  caps.processes            for one command: 10000, counting threads
  caps.disk                 for one command: 50GB of new files
  agy.auth                  api-key, cloud or sign-in              LOCUM_AGY_AUTH
  godot                     the Godot executable                   LOCUM_GODOT
  engines.NAME              program, model, env, allow_read, allow_write, allow_hosts; acp defines a new engine
  pi.apply_verified         lets a Pi without a UI apply verified patches
  mcp.ask                   false leaves the approval of an apply to the MCP host
  notify.bell               true rings the terminal when a background run ends
  notify.command            a shell line to run then; $LOCUM_RUN_SUMMARY says how it ended

LOCUM_HOME moves your settings, the store and the caches together.`
