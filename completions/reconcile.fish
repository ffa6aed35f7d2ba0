# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_reconcile_global_optspecs
    string join \n f/specs= state= lock-timeout= lock-lease= env= var= target= select= exclude= wait= concurrency= o/output= sandbox scenario= traffic-log= color= v/verbose h/help V/version
end

function __fish_reconcile_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_reconcile_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_reconcile_using_subcommand
    set -l cmd (__fish_reconcile_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c reconcile -n "__fish_reconcile_needs_command" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_needs_command" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_needs_command" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_needs_command" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_needs_command" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_needs_command" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_needs_command" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_needs_command" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_needs_command" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_needs_command" -s V -l version -d 'Print version'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "init" -d 'Write a starter project'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "validate" -d 'Check the specs offline, with no credentials'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "doctor" -d 'Try the state and each connection, and say what is missing'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "plan" -d 'Show what apply would do, and change nothing'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "apply" -d 'Plan, ask, and make the changes'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "adopt" -d 'Record declared resources that already exist'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "destroy" -d 'Delete what the state records'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "status" -d 'Show the live health of what is managed'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "history" -d 'Show who changed what, when, and from which commit'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "access" -d 'Show who may do what in Kafka, from live ACLs and role bindings'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "offsets" -d 'Show or reset the positions of a connector or a consumer group'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "output" -d 'Print one output of a resource, even a secret one'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "state" -d 'Look into the state, drop records from it, or move it'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "render" -d 'Print the specs with variables, presets and for_each worked in'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "schema" -d 'Print a JSON Schema of the specs, for editors'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "completions" -d 'Print a completion script for a shell'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "man" -d 'Print the man page, or write one for each command'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "sandbox" -d 'Serve or reset the simulated cloud'
complete -c reconcile -n "__fish_reconcile_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand init" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand validate" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l out -d 'Save the plan, for `apply --plan`' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l allow-data-loss -d 'Allow deleting or replacing the matching resources, although they hold data' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l replace -d 'Allow deleting the matching resources and creating them again, where a change needs that' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l detailed-exitcode -d 'Exit with 2 if changes are pending'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l only-drift -d 'Show only what was changed outside reconcile'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l unmanaged -d 'Also list the objects that nothing manages, and the undeclared settings of managed ones'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l prune -d 'Delete resources that have left the specs'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l adopt -d 'Take over declared resources that exist but are not in the state'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l allow-restart -d 'Allow changes that restart a server'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l restart-failed -d 'Restart or retry what has failed, such as a connector'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l allow-stale -d 'Allow undoing an apply whose commit this checkout lacks'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand plan" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l plan -d 'Apply what `plan --out` saved, without asking, or refuse if the changes now differ' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l allow-data-loss -d 'Allow deleting or replacing the matching resources, although they hold data' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l replace -d 'Allow deleting the matching resources and creating them again, where a change needs that' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -s y -l yes -d 'Do not ask before making the changes'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l prune -d 'Delete resources that have left the specs'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l adopt -d 'Take over declared resources that exist but are not in the state'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l allow-restart -d 'Allow changes that restart a server'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l restart-failed -d 'Restart or retry what has failed, such as a connector'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l allow-stale -d 'Allow undoing an apply whose commit this checkout lacks'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand apply" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l from-terraform -d 'Write specs for what a Terraform state holds; `-` reads it from the standard input' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l out -d 'Where new specs go [default: the folder of the specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l write -d 'Copy the live values into the spec files'
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l unmanaged -d 'With --write, also copy the settings that the specs do not declare'
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l discover -d 'Write specs for what the connections hold and nothing declares'
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l dry-run -d 'Show what would be recorded, and write nothing'
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand adopt" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l allow-data-loss -d 'Allow deleting the matching resources, although they hold data' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -s y -l yes -d 'Do not ask before deleting'
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand destroy" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand status" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l since -d 'Only runs since then: a duration such as 7d, or a date or time, in UTC unless it has an offset' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand history" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l topic -d 'Who may use this topic, whether or not it exists' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l group -d 'Who may use this consumer group' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l principal -d 'What this principal may use: User:alice, alice, or the name of a ServiceAccount' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l operation -d 'Only this operation, such as read or describe_configs' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand access" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -f -a "show" -d 'Show the positions of a connector or a consumer group, and the lag'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -f -a "reset" -d 'Show old and new positions, ask, and move them'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and not __fish_seen_subcommand_from show reset help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l group -d 'A consumer group' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l topic -d 'A topic of the group; may be repeated' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l connection -d 'The connection to the cluster of the group or of a sink, if the specs have several' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l group -d 'A consumer group' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l topic -d 'A topic of the group; may be repeated' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l connection -d 'The connection to the cluster of the group or of a sink, if the specs have several' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l to -d 'Where to move them: earliest or a file of positions, and for a group also latest, a time, or a duration ago such as 2h' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -s y -l yes -d 'Do not ask before moving them'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from reset" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from help" -f -a "show" -d 'Show the positions of a connector or a consumer group, and the lag'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from help" -f -a "reset" -d 'Show old and new positions, ask, and move them'
complete -c reconcile -n "__fish_reconcile_using_subcommand offsets; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l scope -d 'The id of the cluster or server whose record you mean, where several records have the same address' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand output" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -f -a "list" -d 'List the records'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -f -a "show" -d 'Show one record'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -f -a "forget" -d 'Drop records, and leave their objects as they are'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -f -a "move" -d 'Copy the state to another file or store, verify it, and retire the old one'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -f -a "keygen" -d 'Print a new value for RECONCILE_STATE_KEY'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and not __fish_seen_subcommand_from list show forget move keygen help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l scope -d 'The id of the cluster or server whose record you mean, where several records have the same address' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l scope -d 'The id of the cluster or server whose record you mean, where several records have the same address' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l import-blocks -d 'Print the import blocks with which Terraform can take the objects over'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l dry-run -d 'Show what would be dropped, and drop nothing'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from forget" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l keep-source -d 'Keep the old state usable, instead of replacing it with a pointer to the new one'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from move" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from keygen" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the records'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "show" -d 'Show one record'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "forget" -d 'Drop records, and leave their objects as they are'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "move" -d 'Copy the state to another file or store, verify it, and retire the old one'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "keygen" -d 'Print a new value for RECONCILE_STATE_KEY'
complete -c reconcile -n "__fish_reconcile_using_subcommand state; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand render" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand schema" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand completions" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l out -d 'Write a page for each command into this folder, such as ~/.local/share/man/man1' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand man" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -f -a "serve" -d 'Serve the simulated cloud on loopback, and print its URL'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -f -a "reset" -d 'Delete the simulated cloud and its state'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and not __fish_seen_subcommand_from serve reset help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l port -d 'The port to listen on, or 0 for any free one' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l tls -d 'Serve https under a new CA, and write its certificate to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from serve" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -s f -l specs -d 'A spec file or folder; may be repeated [default: specs]' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l state -d 'Where the state is kept: a file, or an s3://, az:// or gs:// URL [default: reconcile.state.json]' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l lock-timeout -d 'How long to wait if another run holds the state\'s lock' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l lock-lease -d 'How long the lock on a shared state outlives this run, should it die' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l env -d 'An environment from reconcile.yaml: its specs, variables and state' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l var -d 'Set a variable' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l target -d 'Work only on these addresses, and on what they depend on' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l select -d 'Work only on resources with this label, or with `file=PATH` on those in that file or folder; if repeated, all must match' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l exclude -d 'Leave these addresses alone' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l wait -d 'Override one field of every wait policy, such as timeout=10m' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l concurrency -d 'How many requests each connection may have in flight' -r
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -s o -l output -d 'The format of the result' -r -f -a "text\t''
json\t''
markdown\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l scenario -d 'A file that makes the sandbox slow or unreliable' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l traffic-log -d 'Append the sandbox\'s requests and replies to this file' -r -F
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l color -d 'When to use colour' -r -f -a "auto\t''
always\t''
never\t''"
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -l sandbox -d 'Use a simulated cloud, with a state of its own'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -s v -l verbose -d 'Log each request, and list every resource where similar ones would be grouped'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from reset" -s h -l help -d 'Print help'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from help" -f -a "serve" -d 'Serve the simulated cloud on loopback, and print its URL'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from help" -f -a "reset" -d 'Delete the simulated cloud and its state'
complete -c reconcile -n "__fish_reconcile_using_subcommand sandbox; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "init" -d 'Write a starter project'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "validate" -d 'Check the specs offline, with no credentials'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "doctor" -d 'Try the state and each connection, and say what is missing'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "plan" -d 'Show what apply would do, and change nothing'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "apply" -d 'Plan, ask, and make the changes'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "adopt" -d 'Record declared resources that already exist'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "destroy" -d 'Delete what the state records'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "status" -d 'Show the live health of what is managed'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "history" -d 'Show who changed what, when, and from which commit'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "access" -d 'Show who may do what in Kafka, from live ACLs and role bindings'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "offsets" -d 'Show or reset the positions of a connector or a consumer group'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "output" -d 'Print one output of a resource, even a secret one'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "state" -d 'Look into the state, drop records from it, or move it'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "render" -d 'Print the specs with variables, presets and for_each worked in'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "schema" -d 'Print a JSON Schema of the specs, for editors'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "completions" -d 'Print a completion script for a shell'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "man" -d 'Print the man page, or write one for each command'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "sandbox" -d 'Serve or reset the simulated cloud'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and not __fish_seen_subcommand_from init validate doctor plan apply adopt destroy status history access offsets output state render schema completions man sandbox help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from offsets" -f -a "show" -d 'Show the positions of a connector or a consumer group, and the lag'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from offsets" -f -a "reset" -d 'Show old and new positions, ask, and move them'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "list" -d 'List the records'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "show" -d 'Show one record'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "forget" -d 'Drop records, and leave their objects as they are'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "move" -d 'Copy the state to another file or store, verify it, and retire the old one'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from state" -f -a "keygen" -d 'Print a new value for RECONCILE_STATE_KEY'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from sandbox" -f -a "serve" -d 'Serve the simulated cloud on loopback, and print its URL'
complete -c reconcile -n "__fish_reconcile_using_subcommand help; and __fish_seen_subcommand_from sandbox" -f -a "reset" -d 'Delete the simulated cloud and its state'
