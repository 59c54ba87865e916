# Selectors, read as the compiler reads them (graph/selector.go). The caller fills nodes, tags[NODE]
# and tag[NODE, K], and calls add_selector_key. Runs on bytes (LC_ALL=C).

# add_selector_key(node, text, spelling, is_fallback): lets rules match the node by this text. The last
# two are the key's reach, as hive.Reach describes it. Reach 0 is that of every rule.
function add_selector_key(node, text, spelling, is_fallback,    k) {
	if (spelling != "" && !((spelling, is_fallback) in sel_reach_of)) {
		sel_reach_of[spelling, is_fallback] = ++sel_reaches
		sel_spelling[sel_reaches] = spelling
		sel_is_fallback[sel_reaches] = is_fallback
	}
	k = ++sel_given[node]
	sel_given_text[node, k] = text
	sel_given_reach[node, k] = spelling == "" ? 0 : sel_reach_of[spelling, is_fallback]
}

# select_nodes(text): sets chosen[NODE] for each selected node. Gives "", or the
# first thing that is wrong.
function select_nodes(text,    problem, node, k, at, includes, written) {
	if ((problem = sel_read(text)) != "")
		return problem
	for (node = sel_keys ? nodes + 1 : 1; node <= nodes; node++) {
		for (k = 1; k <= sel_given[node]; k++)
			sel_enter(sel_given_reach[node, k] + 0, "=" sel_given_text[node, k], node)
		for (k = 1; k <= tags[node]; k++)
			sel_enter(0, "@" tag[node, k], node)
	}
	for (at = 1; at <= sel_rules; at++)
		if (!sel_excludes[at] && ++includes && !sel_mark(sel_rule[at] "", 1))
			return sel_no_match(sel_rule[at] "")
	for (node = 1; node <= nodes && !includes; node++)
		chosen[node] = 1
	for (at = 1; at <= sel_rules; at++)
		if (sel_excludes[at] && !sel_mark(sel_rule[at] "", 0))
			return sel_no_match(sel_rule[at] "")
	for (node in chosen)
		return ""
	for (at = 1; at <= sel_rules; at++)
		written = written (at > 1 ? "," : "") (sel_excludes[at] ? "!" : "") sel_rule[at]
	return in_quotes(written) " selects no node\nhint: an exclusion applies to the whole list"
}

# literal(text): a rule that matches exactly this name.
function literal(text) {
	gsub(/[[*?,]/, "[&]", text)
	sub("^[@ \t\n\v\f\r]", "[&]", text)
	sub("[ \t\n\v\f\r]$", "[&]", text)
	# "[!]" would open a negated class, so an empty range goes first.
	sub(/^!/, "[z-a!]", text)
	return text
}

# rule_for(text): a rule that matches the node with this label, and no other part of it.
function rule_for(text,    file, first, second) {
	file = ENVIRON["WAGGLE_WORK"] "/exact-names"
	while (!sel_knows_names && (getline first < file) > 0 && (getline second < file) > 0)
		sel_exact_name[first] = second
	sel_knows_names = 1
	return literal(decode(text in sel_exact_name ? sel_exact_name[text] "" : text))
}

# sel_read(text): sets sel_rules, sel_rule[] and sel_excludes[]. Gives "", or a fault.
function sel_read(text,    parts, part, at, entry, rule) {
	if (sel_trim(text) == "")
		return "the selector is blank\nhint: name a node or a @tag, or write \"*\" for every node"
	sel_rules = 0
	parts = split(text, part, "[,]")
	for (at = 1; at <= parts; at++) {
		for (entry = part[at]; at < parts && entry ~ /\[$/ && index(part[at + 1], "]") == 1; at++)
			entry = entry "," part[at + 1]
		if ((rule = entry = sel_trim(entry)) == "")
			return in_quotes(text) " has an empty rule\nhint: remove the extra comma"
		sel_excludes[++sel_rules] = sub("^![ \t\n\v\f\r]*", "", rule)
		sel_rule[sel_rules] = rule
		if (rule == "" || rule == "@")
			return in_quotes(entry) " names nothing\nhint: write a name after \"!\", and a tag after \"@\""
		if (!sel_compile(rule))
			return in_quotes(entry) " has a \"[\" that is never closed\nhint: write \"[[]\" for a bracket, and \"[,]\" for a comma"
	}
	return ""
}

function sel_trim(text) {
	sub("^[ \t\n\v\f\r]+", "", text)
	sub("[ \t\n\v\f\r]+$", "", text)
	return text ""
}

# sel_enter(reach, key, node): files a node under "=TEXT" or "@TAG".
function sel_enter(reach, key, node,    at) {
	if (!((reach, key) in sel_place)) {
		sel_place[reach, key] = ++sel_keys
		sel_key[sel_keys] = key
		sel_reach[sel_keys] = reach
	}
	at = sel_place[reach, key]
	sel_holder[at, ++sel_holders[at]] = node
}

# sel_mark(rule, wanted): adds a rule's nodes to chosen, or takes them out. Gives their number.
function sel_mark(rule, wanted,    found, is_matched, reach) {
	sel_compile(rule)
	found = sel_mark_reach(0, wanted)
	is_matched = found > 0
	for (reach = 1; reach <= sel_reaches; reach++)
		if (rule ~ sel_spelling[reach] && !(sel_is_fallback[reach] && is_matched))
			found += sel_mark_reach(reach, wanted)
	return found
}

function sel_mark_reach(reach, wanted,    at, found) {
	if (sel_exact != "")
		return (reach, sel_exact) in sel_place ? sel_mark_key(sel_place[reach, sel_exact] + 0, wanted) : 0
	for (at = 1; at <= sel_keys; at++)
		if (sel_reach[at] == reach && sel_matches(sel_key[at] ""))
			found += sel_mark_key(at, wanted)
	return found + 0
}

function sel_mark_key(at, wanted,    k) {
	for (k = 1; k <= sel_holders[at]; k++) {
		if (wanted)
			chosen[sel_holder[at, k]] = 1
		else
			delete chosen[sel_holder[at, k]]
	}
	return sel_holders[at]
}

# sel_compile(rule): makes a rule into tokens that match keys, and says whether its
# classes are closed. A token is a star, or takes one character that is in its spans
# or, when negated, outside them. sel_exact is the key if only one can match.
function sel_compile(rule,    size, char, at, t, first, low) {
	size = split_characters(rule ~ /^@/ ? rule : "=" rule, char)
	sel_exact = ""
	for (at = 1; at <= size; at++) {
		sel_tokens = ++t
		sel_spans[t] = 0
		sel_star[t] = char[at] == "*"
		sel_negated[t] = char[at] == "?" || char[at] char[at + 1] == "[!"
		if (char[at] == "[") {
			for (first = at += 1 + sel_negated[t]; at == first || char[at] != "]"; at++) {
				if (at > size)
					return 0
				low = char[at]
				if (char[at + 1] == "-" && at + 2 <= size && char[at + 2] != "]")
					at += 2
				sel_add_span(t, low, char[at] "")
			}
		} else if (!sel_star[t] && !sel_negated[t])
			sel_add_span(t, char[at] "", char[at] "")
		if ((t == 1 || sel_exact != "") && !sel_negated[t] && sel_spans[t] == 1 && sel_low[t, 1] == sel_high[t, 1])
			sel_exact = sel_exact sel_low[t, 1]
		else
			sel_exact = ""
	}
	return 1
}

function sel_add_span(t, low, high) {
	if (low <= high) {
		sel_low[t, ++sel_spans[t]] = low
		sel_high[t, sel_spans[t]] = high
	}
}

# sel_matches(key): backtracks to the latest star only, which keeps it polynomial.
function sel_matches(key,    size, char, at, t, star, resume) {
	size = split_characters(key, char)
	for (at = t = 1; at <= size; t++) {
		if (t <= sel_tokens && sel_star[t]) {
			star = t
			resume = at
		} else if (t <= sel_tokens && sel_takes(t, char[at] ""))
			at++
		else if ((t = star))
			at = ++resume
		else
			return 0
	}
	while (t <= sel_tokens && sel_star[t])
		t++
	return t > sel_tokens
}

function sel_takes(t, char,    at) {
	for (at = 1; at <= sel_spans[t]; at++)
		if (sel_low[t, at] <= char && char <= sel_high[t, at])
			return !sel_negated[t]
	return sel_negated[t]
}

# sel_no_match(rule): the error. A name or tag that differs only by the "@" is the one meant.
function sel_no_match(rule,    at, list, size, other_kind, hint) {
	other_kind = rule ~ /^@/ ? substr(rule, 2) : "@" rule
	for (at = 1; at <= sel_keys; at++) {
		if (sel_is_fallback[sel_reach[at]])
			continue
		list[++size] = (sel_key[at] ~ /^@/ ? "@" : "") literal(substr(sel_key[at], 2))
		if (list[size] == other_kind "") {
			list[size = 1] = other_kind
			break
		}
	}
	hint = size ? nearest_hint(rule, list, size) : ""
	return in_quotes(rule) " matches no node" (hint != "" ? "\nhint: " hint : "")
}
