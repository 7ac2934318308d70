# Lets bubblewrap make user namespaces, which Ubuntu 23.10 and later refuse to a program that has
# no profile. claw's sandbox needs them. Remove this file and reboot to undo it.
abi <abi/4.0>,

profile claw-bwrap /usr/{,local/}bin/bwrap flags=(unconfined) {
  userns,
}
