# shellcheck shell=sh
# Reads the manifests that lib/store/settings/manifest.h describes. KIND is channels or drivers.

# manifest_names KIND: in their order, separated by spaces.
manifest_names() {
	"$LIBEXEC/settings" list "$1"
}

# has_manifest KIND NAME: sets $manifest_file.
has_manifest() {
	case $2 in '' | .* | */*) return 1 ;; esac
	manifest_file=$CLAW_HOME/$1/$2/manifest
	[ "$1" = drivers ] && [ -f "$manifest_file" ] || manifest_file=$LIBEXEC/$1/$2/manifest
	[ -f "$manifest_file" ]
}

# manifest KIND NAME KEY: prints each value of the key on a line. An unknown NAME has none.
manifest() {
	has_manifest "$1" "$2" || return 0
	while read -r manifest_key manifest_value || [ -n "$manifest_key" ]; do
		manifest_key=${manifest_key#"${manifest_key%%[a-z#]*}"}                      # BOM
		[ "$manifest_key" != "$3" ] || printf '%s\n' "${manifest_value%[[:cntrl:]]}" # CRLF
	done <"$manifest_file"
}
