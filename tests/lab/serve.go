package lab

// ServeStore lets hosts behind this one read its Nix store over ssh, as NixOS's nix.sshServe
// does, and gives the store's address. Each login first runs the shell commands in before.
// It may be called again with other commands and no hosts.
func (h *Host) ServeStore(before string, clients ...*Host) string {
	h.lab.t.Helper()
	h.WriteFile("/serve", before+"\nexec nix-store --serve\n")
	gateway, _ := h.lan.addresses(1)
	for _, client := range clients {
		key := client.Sh(`ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/id_ed25519; cat ~/.ssh/id_ed25519.pub; echo "$1 $2" >~/.ssh/known_hosts`,
			gateway.String(), h.PublicKey)
		h.Sh(`echo "command=\"sh /serve\" $1" >>/etc/ssh/authorized_keys`, key)
	}
	return "ssh://root@" + gateway.String()
}
