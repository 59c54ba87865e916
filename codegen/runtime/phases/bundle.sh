# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# A bundle: this script, beside a Nix file cache and the checksums of both.

# locate_bundle: sets bundle to its folder.
locate_bundle() {
	local target
	bundle=$0
	while [ -h "$bundle" ]; do
		target=$(readlink "$bundle") || break
		case $target in /*) bundle=$target ;; *) bundle=$(dirname -- "$bundle")/$target ;; esac
	done
	bundle=$(CDPATH='' cd -- "$(dirname -- "$bundle")" && pwd) || refuse "cannot find the folder of $0"
}

# verify_bundle: refuses unless every file is as it was written.
verify_bundle() {
	local file sum found
	need_tools nix nix-hash
	locate_bundle
	[ -r "$bundle/SHA256SUMS" ] || refuse_bundle SHA256SUMS "is missing"

	file=''
	while read -r sum file; do
		case $file in '' | /* | -* | *..* | *[!A-Za-z0-9_./-]*) refuse_bundle SHA256SUMS "is damaged" ;; esac
		[ -f "$bundle/$file" ] || refuse_bundle "$file" "is missing"
		say "$file"
	done <"$bundle/SHA256SUMS" >"$work/bundled"
	# The script is listed last, so a list that is cut short lacks it.
	grep -qx deploy "$work/bundled" || refuse_bundle SHA256SUMS "is cut short"

	say "Verifying the bundle" >&2
	(cd "$bundle" && xargs nix-hash --type sha256 --flat) <"$work/bundled" >"$work/sums" ||
		refuse "cannot read the files of $bundle"
	while read -r sum file; do
		read -r found <&5
		[ "$found" = "$sum" ] || refuse_bundle "$file" "does not match its checksum in SHA256SUMS"
	done <"$bundle/SHA256SUMS" 5<"$work/sums"
}

# refuse_bundle FILE PROBLEM: refuses a damaged bundle.
refuse_bundle() {
	refuse "the bundle is damaged: $bundle/$1 $2" "copy the bundle again; no node was changed"
}

# import_bundle: copies the absent paths from the bundle into the store. The
# link spares the folder's name from being read as a URL.
import_bundle() {
	ln -s "$bundle/cache" "$work/cache" || refuse "cannot write to $work"
	check_bundle_base
	xargs nix --extra-experimental-features nix-command copy --option substituters '' --no-check-sigs \
		--from "file://$work/cache" <"$work/absent" >&2 ||
		refuse "cannot import the systems from $bundle/cache" "importing takes root, or a user in Nix's trusted-users"
}

# check_bundle_base: refuses a bundle that was made with --since, if the absent paths need
# one of the earlier bundle's that the store lacks.
check_bundle_base() {
	local earlier_bundle unimported
	earlier_bundle=$(sed -n 's/^since \([^ ]*\) \(.*\)/\1 (\2)/p' "$bundle/waggle.manifest")
	[ -n "$earlier_bundle" ] || return 0
	unimported=$(xargs nix --extra-experimental-features nix-command path-info --recursive --store "file://$work/cache" <"$work/absent" |
		cat "$bundle/waggle.manifest" - | awk '$1 == "needs" { needed[$2] } $1 in needed' |
		xargs nix-store --check-validity --print-invalid | sed -n 1p)
	[ -z "$unimported" ] || refuse "this bundle needs the bundle $earlier_bundle, but this machine's store lacks its $unimported" \
		"import that bundle with its \"deploy --dry-run\", or make this one again without --since; no node was changed"
}
