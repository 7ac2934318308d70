# shellcheck shell=sh
# What claw's home refers to outside itself, which a restore or a tidy-up can leave missing.

# for_each_recorded FUNCTION FILE FILTER: calls FUNCTION with a workspace's name and each array of
# arguments that jq's FILTER makes of its FILE. One jq reads them all, as it is slow to start.
for_each_recorded() {
	program="\"$1 \" + ([input_filename | split(\"/\")[-2]] + ($3) | @sh)"
	set -- "$CLAW_HOME"/state/workspaces/*/"$2"
	[ ! -e "$1" ] || eval "$(jq -r "$program" "$@")"
}

missing_project() {
	[ -d "$2" ] || printf '%s\n' "The project $1 is not at $2. Put it there, or: claw workspace add $1 --project DIR${3:-}"
}

missing_mount() {
	[ -e "$2" ] || printf '%s\n' "The mount $2 is not there. Put it there, or: claw mount -w $1 rm $(quote "$2")"
}

# Prints a sentence for each project, mount and link that leads nowhere.
missing_places() {
	for_each_recorded missing_project project.json '[.desk, (select(.inPlace) | " --in-place")]'
	for_each_recorded missing_mount mounts.json '.[] | [.path]'
	for path in "$CLAW_HOME"/commands/* "$CLAW_HOME"/drivers/* "$CLAW_HOME"/filters/* "$CLAW_HOME"/tasks/*; do
		[ ! -L "$path" ] || [ -e "$path" ] || printf '%s\n' "$path is a link to $(readlink "$path"), which is not there."
	done
}
