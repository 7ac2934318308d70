# shellcheck shell=sh
# Takes the project's own folders off PATH, as the agent writes those. For scripts that run in it.

rest=$PATH: kept=
while [ -n "$rest" ]; do
	folder=${rest%%:*} rest=${rest#*:}
	case $folder in /*) ;; *) continue ;; esac
	case $folder/ in "$PWD"/*) ;; *) kept=$kept:$folder ;; esac
done
PATH=${kept#:}
