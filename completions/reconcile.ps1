
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'reconcile' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'reconcile'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'reconcile' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Write a starter project')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Check the specs offline, with no credentials')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Try the state and each connection, and say what is missing')
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Show what apply would do, and change nothing')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Plan, ask, and make the changes')
            [CompletionResult]::new('adopt', 'adopt', [CompletionResultType]::ParameterValue, 'Record declared resources that already exist')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Delete what the state records')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Show the live health of what is managed')
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'Show who changed what, when, and from which commit')
            [CompletionResult]::new('access', 'access', [CompletionResultType]::ParameterValue, 'Show who may do what in Kafka, from live ACLs and role bindings')
            [CompletionResult]::new('offsets', 'offsets', [CompletionResultType]::ParameterValue, 'Show or reset the positions of a connector or a consumer group')
            [CompletionResult]::new('output', 'output', [CompletionResultType]::ParameterValue, 'Print one output of a resource, even a secret one')
            [CompletionResult]::new('state', 'state', [CompletionResultType]::ParameterValue, 'Look into the state, drop records from it, or move it')
            [CompletionResult]::new('render', 'render', [CompletionResultType]::ParameterValue, 'Print the specs with variables, presets and for_each worked in')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print a JSON Schema of the specs, for editors')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the man page, or write one for each command')
            [CompletionResult]::new('sandbox', 'sandbox', [CompletionResultType]::ParameterValue, 'Serve or reset the simulated cloud')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;init' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;validate' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;doctor' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;plan' {
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Save the plan, for `apply --plan`')
            [CompletionResult]::new('--allow-data-loss', '--allow-data-loss', [CompletionResultType]::ParameterName, 'Allow deleting or replacing the matching resources, although they hold data')
            [CompletionResult]::new('--replace', '--replace', [CompletionResultType]::ParameterName, 'Allow deleting the matching resources and creating them again, where a change needs that')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--detailed-exitcode', '--detailed-exitcode', [CompletionResultType]::ParameterName, 'Exit with 2 if changes are pending')
            [CompletionResult]::new('--only-drift', '--only-drift', [CompletionResultType]::ParameterName, 'Show only what was changed outside reconcile')
            [CompletionResult]::new('--unmanaged', '--unmanaged', [CompletionResultType]::ParameterName, 'Also list the objects that nothing manages, and the undeclared settings of managed ones')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Delete resources that have left the specs')
            [CompletionResult]::new('--adopt', '--adopt', [CompletionResultType]::ParameterName, 'Take over declared resources that exist but are not in the state')
            [CompletionResult]::new('--allow-restart', '--allow-restart', [CompletionResultType]::ParameterName, 'Allow changes that restart a server')
            [CompletionResult]::new('--restart-failed', '--restart-failed', [CompletionResultType]::ParameterName, 'Restart or retry what has failed, such as a connector')
            [CompletionResult]::new('--allow-stale', '--allow-stale', [CompletionResultType]::ParameterName, 'Allow undoing an apply whose commit this checkout lacks')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;apply' {
            [CompletionResult]::new('--plan', '--plan', [CompletionResultType]::ParameterName, 'Apply what `plan --out` saved, without asking, or refuse if the changes now differ')
            [CompletionResult]::new('--allow-data-loss', '--allow-data-loss', [CompletionResultType]::ParameterName, 'Allow deleting or replacing the matching resources, although they hold data')
            [CompletionResult]::new('--replace', '--replace', [CompletionResultType]::ParameterName, 'Allow deleting the matching resources and creating them again, where a change needs that')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before making the changes')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before making the changes')
            [CompletionResult]::new('--prune', '--prune', [CompletionResultType]::ParameterName, 'Delete resources that have left the specs')
            [CompletionResult]::new('--adopt', '--adopt', [CompletionResultType]::ParameterName, 'Take over declared resources that exist but are not in the state')
            [CompletionResult]::new('--allow-restart', '--allow-restart', [CompletionResultType]::ParameterName, 'Allow changes that restart a server')
            [CompletionResult]::new('--restart-failed', '--restart-failed', [CompletionResultType]::ParameterName, 'Restart or retry what has failed, such as a connector')
            [CompletionResult]::new('--allow-stale', '--allow-stale', [CompletionResultType]::ParameterName, 'Allow undoing an apply whose commit this checkout lacks')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;adopt' {
            [CompletionResult]::new('--from-terraform', '--from-terraform', [CompletionResultType]::ParameterName, 'Write specs for what a Terraform state holds; `-` reads it from the standard input')
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Where new specs go [default: the folder of the specs]')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--write', '--write', [CompletionResultType]::ParameterName, 'Copy the live values into the spec files')
            [CompletionResult]::new('--unmanaged', '--unmanaged', [CompletionResultType]::ParameterName, 'With --write, also copy the settings that the specs do not declare')
            [CompletionResult]::new('--discover', '--discover', [CompletionResultType]::ParameterName, 'Write specs for what the connections hold and nothing declares')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show what would be recorded, and write nothing')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;destroy' {
            [CompletionResult]::new('--allow-data-loss', '--allow-data-loss', [CompletionResultType]::ParameterName, 'Allow deleting the matching resources, although they hold data')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before deleting')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before deleting')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;status' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;history' {
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Only runs since then: a duration such as 7d, or a date or time, in UTC unless it has an offset')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;access' {
            [CompletionResult]::new('--topic', '--topic', [CompletionResultType]::ParameterName, 'Who may use this topic, whether or not it exists')
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'Who may use this consumer group')
            [CompletionResult]::new('--principal', '--principal', [CompletionResultType]::ParameterName, 'What this principal may use: User:alice, alice, or the name of a ServiceAccount')
            [CompletionResult]::new('--operation', '--operation', [CompletionResultType]::ParameterName, 'Only this operation, such as read or describe_configs')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;offsets' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show the positions of a connector or a consumer group, and the lag')
            [CompletionResult]::new('reset', 'reset', [CompletionResultType]::ParameterValue, 'Show old and new positions, ask, and move them')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;offsets;show' {
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'A consumer group')
            [CompletionResult]::new('--topic', '--topic', [CompletionResultType]::ParameterName, 'A topic of the group; may be repeated')
            [CompletionResult]::new('--connection', '--connection', [CompletionResultType]::ParameterName, 'The connection to the cluster of the group or of a sink, if the specs have several')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;offsets;reset' {
            [CompletionResult]::new('--group', '--group', [CompletionResultType]::ParameterName, 'A consumer group')
            [CompletionResult]::new('--topic', '--topic', [CompletionResultType]::ParameterName, 'A topic of the group; may be repeated')
            [CompletionResult]::new('--connection', '--connection', [CompletionResultType]::ParameterName, 'The connection to the cluster of the group or of a sink, if the specs have several')
            [CompletionResult]::new('--to', '--to', [CompletionResultType]::ParameterName, 'Where to move them: earliest or a file of positions, and for a group also latest, a time, or a duration ago such as 2h')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask before moving them')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask before moving them')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;offsets;help' {
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show the positions of a connector or a consumer group, and the lag')
            [CompletionResult]::new('reset', 'reset', [CompletionResultType]::ParameterValue, 'Show old and new positions, ask, and move them')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;offsets;help;show' {
            break
        }
        'reconcile;offsets;help;reset' {
            break
        }
        'reconcile;offsets;help;help' {
            break
        }
        'reconcile;output' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'The id of the cluster or server whose record you mean, where several records have the same address')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;state' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the records')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one record')
            [CompletionResult]::new('forget', 'forget', [CompletionResultType]::ParameterValue, 'Drop records, and leave their objects as they are')
            [CompletionResult]::new('move', 'move', [CompletionResultType]::ParameterValue, 'Copy the state to another file or store, verify it, and retire the old one')
            [CompletionResult]::new('keygen', 'keygen', [CompletionResultType]::ParameterValue, 'Print a new value for RECONCILE_STATE_KEY')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;state;list' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;state;show' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'The id of the cluster or server whose record you mean, where several records have the same address')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;state;forget' {
            [CompletionResult]::new('--scope', '--scope', [CompletionResultType]::ParameterName, 'The id of the cluster or server whose record you mean, where several records have the same address')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--import-blocks', '--import-blocks', [CompletionResultType]::ParameterName, 'Print the import blocks with which Terraform can take the objects over')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show what would be dropped, and drop nothing')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;state;move' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--keep-source', '--keep-source', [CompletionResultType]::ParameterName, 'Keep the old state usable, instead of replacing it with a pointer to the new one')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;state;keygen' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;state;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the records')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one record')
            [CompletionResult]::new('forget', 'forget', [CompletionResultType]::ParameterValue, 'Drop records, and leave their objects as they are')
            [CompletionResult]::new('move', 'move', [CompletionResultType]::ParameterValue, 'Copy the state to another file or store, verify it, and retire the old one')
            [CompletionResult]::new('keygen', 'keygen', [CompletionResultType]::ParameterValue, 'Print a new value for RECONCILE_STATE_KEY')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;state;help;list' {
            break
        }
        'reconcile;state;help;show' {
            break
        }
        'reconcile;state;help;forget' {
            break
        }
        'reconcile;state;help;move' {
            break
        }
        'reconcile;state;help;keygen' {
            break
        }
        'reconcile;state;help;help' {
            break
        }
        'reconcile;render' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;schema' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;completions' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;man' {
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Write a page for each command into this folder, such as ~/.local/share/man/man1')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;sandbox' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Serve the simulated cloud on loopback, and print its URL')
            [CompletionResult]::new('reset', 'reset', [CompletionResultType]::ParameterValue, 'Delete the simulated cloud and its state')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;sandbox;serve' {
            [CompletionResult]::new('--port', '--port', [CompletionResultType]::ParameterName, 'The port to listen on, or 0 for any free one')
            [CompletionResult]::new('--tls', '--tls', [CompletionResultType]::ParameterName, 'Serve https under a new CA, and write its certificate to this file')
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;sandbox;reset' {
            [CompletionResult]::new('-f', '-f', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--specs', '--specs', [CompletionResultType]::ParameterName, 'A spec file or folder; may be repeated [default: specs]')
            [CompletionResult]::new('--state', '--state', [CompletionResultType]::ParameterName, 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]')
            [CompletionResult]::new('--lock-timeout', '--lock-timeout', [CompletionResultType]::ParameterName, 'How long to wait if another run holds the state''s lock')
            [CompletionResult]::new('--lock-lease', '--lock-lease', [CompletionResultType]::ParameterName, 'How long the lock on a shared state outlives this run, should it die')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'An environment from reconcile.yaml: its specs, variables and state')
            [CompletionResult]::new('--var', '--var', [CompletionResultType]::ParameterName, 'Set a variable')
            [CompletionResult]::new('--target', '--target', [CompletionResultType]::ParameterName, 'Work only on these addresses, and on what they depend on')
            [CompletionResult]::new('--select', '--select', [CompletionResultType]::ParameterName, 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave these addresses alone')
            [CompletionResult]::new('--wait', '--wait', [CompletionResultType]::ParameterName, 'Override one field of every wait policy, such as timeout=10m')
            [CompletionResult]::new('--concurrency', '--concurrency', [CompletionResultType]::ParameterName, 'How many requests each connection may have in flight')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The format of the result')
            [CompletionResult]::new('--scenario', '--scenario', [CompletionResultType]::ParameterName, 'A file that makes the sandbox slow or unreliable')
            [CompletionResult]::new('--traffic-log', '--traffic-log', [CompletionResultType]::ParameterName, 'Append the sandbox''s requests and replies to this file')
            [CompletionResult]::new('--color', '--color', [CompletionResultType]::ParameterName, 'When to use colour')
            [CompletionResult]::new('--sandbox', '--sandbox', [CompletionResultType]::ParameterName, 'Use a simulated cloud, with a state of its own')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Log each request, and list every resource where similar ones would be grouped')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'reconcile;sandbox;help' {
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Serve the simulated cloud on loopback, and print its URL')
            [CompletionResult]::new('reset', 'reset', [CompletionResultType]::ParameterValue, 'Delete the simulated cloud and its state')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;sandbox;help;serve' {
            break
        }
        'reconcile;sandbox;help;reset' {
            break
        }
        'reconcile;sandbox;help;help' {
            break
        }
        'reconcile;help' {
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Write a starter project')
            [CompletionResult]::new('validate', 'validate', [CompletionResultType]::ParameterValue, 'Check the specs offline, with no credentials')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Try the state and each connection, and say what is missing')
            [CompletionResult]::new('plan', 'plan', [CompletionResultType]::ParameterValue, 'Show what apply would do, and change nothing')
            [CompletionResult]::new('apply', 'apply', [CompletionResultType]::ParameterValue, 'Plan, ask, and make the changes')
            [CompletionResult]::new('adopt', 'adopt', [CompletionResultType]::ParameterValue, 'Record declared resources that already exist')
            [CompletionResult]::new('destroy', 'destroy', [CompletionResultType]::ParameterValue, 'Delete what the state records')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Show the live health of what is managed')
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'Show who changed what, when, and from which commit')
            [CompletionResult]::new('access', 'access', [CompletionResultType]::ParameterValue, 'Show who may do what in Kafka, from live ACLs and role bindings')
            [CompletionResult]::new('offsets', 'offsets', [CompletionResultType]::ParameterValue, 'Show or reset the positions of a connector or a consumer group')
            [CompletionResult]::new('output', 'output', [CompletionResultType]::ParameterValue, 'Print one output of a resource, even a secret one')
            [CompletionResult]::new('state', 'state', [CompletionResultType]::ParameterValue, 'Look into the state, drop records from it, or move it')
            [CompletionResult]::new('render', 'render', [CompletionResultType]::ParameterValue, 'Print the specs with variables, presets and for_each worked in')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Print a JSON Schema of the specs, for editors')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a completion script for a shell')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Print the man page, or write one for each command')
            [CompletionResult]::new('sandbox', 'sandbox', [CompletionResultType]::ParameterValue, 'Serve or reset the simulated cloud')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'reconcile;help;init' {
            break
        }
        'reconcile;help;validate' {
            break
        }
        'reconcile;help;doctor' {
            break
        }
        'reconcile;help;plan' {
            break
        }
        'reconcile;help;apply' {
            break
        }
        'reconcile;help;adopt' {
            break
        }
        'reconcile;help;destroy' {
            break
        }
        'reconcile;help;status' {
            break
        }
        'reconcile;help;history' {
            break
        }
        'reconcile;help;access' {
            break
        }
        'reconcile;help;offsets' {
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show the positions of a connector or a consumer group, and the lag')
            [CompletionResult]::new('reset', 'reset', [CompletionResultType]::ParameterValue, 'Show old and new positions, ask, and move them')
            break
        }
        'reconcile;help;offsets;show' {
            break
        }
        'reconcile;help;offsets;reset' {
            break
        }
        'reconcile;help;output' {
            break
        }
        'reconcile;help;state' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the records')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one record')
            [CompletionResult]::new('forget', 'forget', [CompletionResultType]::ParameterValue, 'Drop records, and leave their objects as they are')
            [CompletionResult]::new('move', 'move', [CompletionResultType]::ParameterValue, 'Copy the state to another file or store, verify it, and retire the old one')
            [CompletionResult]::new('keygen', 'keygen', [CompletionResultType]::ParameterValue, 'Print a new value for RECONCILE_STATE_KEY')
            break
        }
        'reconcile;help;state;list' {
            break
        }
        'reconcile;help;state;show' {
            break
        }
        'reconcile;help;state;forget' {
            break
        }
        'reconcile;help;state;move' {
            break
        }
        'reconcile;help;state;keygen' {
            break
        }
        'reconcile;help;render' {
            break
        }
        'reconcile;help;schema' {
            break
        }
        'reconcile;help;completions' {
            break
        }
        'reconcile;help;man' {
            break
        }
        'reconcile;help;sandbox' {
            [CompletionResult]::new('serve', 'serve', [CompletionResultType]::ParameterValue, 'Serve the simulated cloud on loopback, and print its URL')
            [CompletionResult]::new('reset', 'reset', [CompletionResultType]::ParameterValue, 'Delete the simulated cloud and its state')
            break
        }
        'reconcile;help;sandbox;serve' {
            break
        }
        'reconcile;help;sandbox;reset' {
            break
        }
        'reconcile;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
