# shellcheck shell=sh disable=SC2034,SC2154,SC3043
# Sites (deployment.copyVia): one node is sent what those around it lack, and they fetch it
# from there. SITE.stock lists the paths that it has been seen to hold in this run.

# stock_site: has the node's site hold what the node lacks, but for a rest too small to repay a
# visit. Jobs take turns, so that each byte goes there once. Fails if the site is of no use.
stock_site() {
	(in_turn "$node_site" stock_in_turn)
	leave_if_abandoned
	[ -s "$work/$node_site.stock" ] && [ ! -e "$work/$node_site.unfit" ]
}

stock_in_turn() {
	local site
	site=$work/$node_site
	[ ! -e "$site.unfit" ] && : >>"$site.stock" || return
	awk -v most="$bulky_kib" 'NF == 1 { held[$1] } NF == 4 && !($2 in held) { rest += $3 } END { exit rest < most * 1024 }' \
		"$site.stock" "$job.described" || return 0
	if (visit_site); then
		say "$closure" >>"$site.stock"
	elif [ ! -e "$work/abandoned" ]; then
		: >"$site.unfit"
		warn "$(cat "$job.trouble")"
	fi
	[ ! -e "$job-site.sent" ] || { cat "$job-site.sent" >>"$job.sent" && rm -f "$job-site.sent"; }
}

# visit_site: copies $closure to the site. Others may be jumping through its connection, so
# that is never made anew. The client's bases serve there too, where the site has them.
visit_site() {
	local client_bases
	client_bases=''
	[ -z "$bases" ] || client_bases=$(cut -d ' ' -f 1 "$bases")
	begin_site_visit "$node_site" "$job-site"
	say "copying to $node_label, for its site"
	connect || end_site_visit "$trouble"
	say "${site##*/}" >>"$work/sites"
	if just_ask 300 root stock "$run_id" "$closure_roots" "$client_bases"; then
		note_bases "$seen_running" "$seen_profile"
		: >"$job.bases"
		[ -z "$client_bases" ] || { cat "$job.answer" "${job%-site}.bases" | awk 'NF == 3 { lacks[$3] } /^\// && !($1 in lacks)' >"$job.bases"; }
		if offer_closure || { explain_reply "$forever" user && do_without_economies && offer_closure; }; then
			finish_session
			return 0
		fi
	fi
	explain_reply 300 "$session_user"
	end_site_visit "$trouble"
}

# begin_site_visit SITE STEM: makes this subshell a job on the site's node, with files of its own.
begin_site_visit() {
	load_guest "$1" "$2"
	begin_job
	when_leaving end_site_visit
}

# end_site_visit CAUSE: ends a visit that has failed.
end_site_visit() {
	close_session
	say "cannot copy by way of $node_label, so the copies are direct: $1" >"${job%-site}.trouble"
	exit 1
}

# release_sites: removes the roots that this run has made at each site.
release_sites() {
	local site
	[ -s "$work/sites" ] && [ ! -e "$work/abandoned" ] || return 0
	sort -u "$work/sites" | while read -r site; do
		(begin_site_visit "$site" "$work/$site" && connect && just_ask 10 root unstock "$run_id") </dev/null >/dev/null 2>&1 3>/dev/null
	done
}
