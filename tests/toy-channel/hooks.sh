# shellcheck shell=sh

hook_setup() {
	echo 'First wind the toy up.'
}
