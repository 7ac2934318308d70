# shellcheck shell=sh
# What claw's home refers to outside itself, which a restore or a tidy-up can leave missing.

# Prints a sentence for each project, mount and link that leads nowhere.
missing_places() {
	for state in "$CLAW_HOME"/state/workspaces/*; do
		name=${state##*/} desk=
		[ ! -f "$state/project.json" ] || desk=$(jq -r .desk "$state/project.json")
		if [ -n "$desk" ] && [ ! -d "$desk" ]; then
			option=$(jq -r 'select(.inPlace) | " --in-place"' "$state/project.json")
			printf '%s\n' "The project $name is not at $desk. Put it there, or: claw workspace add $name --project DIR$option"
		fi
		[ ! -f "$state/mounts.json" ] || jq -r '.[].path' "$state/mounts.json" | while IFS= read -r path; do
			[ -e "$path" ] ||
				printf '%s\n' "The mount $path is not there. Put it there, or: claw mount -w $name rm $(quote "$path")"
		done
	done
	for path in "$CLAW_HOME"/commands/* "$CLAW_HOME"/drivers/* "$CLAW_HOME"/filters/* "$CLAW_HOME"/tasks/*; do
		[ ! -L "$path" ] || [ -e "$path" ] || printf '%s\n' "$path is a link to $(readlink "$path"), which is not there."
	done
}
