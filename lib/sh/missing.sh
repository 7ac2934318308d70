# shellcheck shell=sh
# What claw's home refers to outside itself, which a restore or a tidy-up can leave missing.

# recorded_paths FILE FILTER: prints WORKSPACE/PATH for each absolute path that jq's FILTER finds in a
# workspace's FILE. One jq reads them all, as it is slow to start.
recorded_paths() {
	set -- "$2" "$CLAW_HOME"/state/workspaces/*/"$1"
	[ -e "$2" ] || return 0
	filter=$1 && shift
	jq -r "(input_filename | split(\"/\")[-2]) + ($filter)" "$@"
}

# Prints a sentence for each project, mount and link that leads nowhere.
missing_places() {
	recorded_paths project.json .desk | while IFS= read -r line; do
		name=${line%%/*} path=/${line#*/}
		[ ! -d "$path" ] || continue
		in_place=$(jq -r 'select(.inPlace) | " --in-place"' "$CLAW_HOME/state/workspaces/$name/project.json")
		printf '%s\n' "The project $name is not at $path. Put it there, or: claw workspace add $name --project DIR$in_place"
	done
	recorded_paths mounts.json '.[].path' | while IFS= read -r line; do
		name=${line%%/*} path=/${line#*/}
		[ -e "$path" ] ||
			printf '%s\n' "The mount $path is not there. Put it there, or: claw mount -w $name rm $(quote "$path")"
	done
	for path in "$CLAW_HOME"/commands/* "$CLAW_HOME"/drivers/* "$CLAW_HOME"/filters/* "$CLAW_HOME"/tasks/*; do
		[ ! -L "$path" ] || [ -e "$path" ] || printf '%s\n' "$path is a link to $(readlink "$path"), which is not there."
	done
}
