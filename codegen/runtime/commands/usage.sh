# shellcheck shell=sh disable=SC2034,SC2154
# The script's help.

# usage: prints the help.
usage() {
	cat <<'END-OF-USAGE'
Deploys the nodes listed at the top of this file, in dependency order.

Usage: deploy [GOAL] [FLAG...]
       deploy rollback [--to RUN | --run RUN] [FLAG...]
       deploy reboot [--if-needed] [FLAG...]
       deploy exec [--ordered | --rolling] [FLAG...] -- COMMAND...
       deploy ssh NODE [--tty] [-- COMMAND...]
       deploy status, deploy history    (as lines of JSON; waggle draws tables)

Goals: switch (the default), boot, test, dry-activate, push, keys

      --on SELECTOR        only these nodes: names, globs, @tags and !exclusions
      --reboot             reboot every node; makes boot the default goal
      --reboot-if-needed   reboot the nodes that need it, and switch the rest
  -p, --parallel N         at most N nodes at once (10; 0 is no limit)
      --eager              start a node once its own dependencies are done
      --halt soon,fail=N   start no more nodes once N, or N%, have failed
      --push-first         copy to every reachable node before any is changed
      --waves 1,25%,100%   deploy in batches, and stop at a failure
      --canary SELECTOR    the first batch: these nodes, and those they wait for
      --soak 10m           keep checking each batch before the next one starts
      --rollback-on-failure
                           after a failure, roll back every changed node
  -m, --message TEXT       a note for the nodes' history
      --allow-unreachable SELECTOR
                           these nodes may be offline without failing the run
      --ignore-limit SELECTOR
                           change these nodes even beyond maxUnavailable
      --resume REPORT      finish the report's run, without repeating reboots
      --rollback REPORT    undo the report's run, dependents first
      --dry-run            look at the nodes and show the steps; change nothing
      --confirm            show the steps, and ask before taking them
      --force              activate even if unchanged, or unsafe without a reboot
      --force-replace-unknown-profiles
                           override deployment.replaceUnknownProfiles = false
      --take-over          deploy to a machine that belongs to another node
      --specialisation NAME
                           switch to, or test, that specialisation of each system
      --no-specialisation  run the base system, whatever the hive says
      --install-bootloader install the boot loader anew, even if nothing else changes
      --ask-sudo-password  ask once for the password of sudo or doas on the nodes
      --no-keys            upload no keys
      --prune-keys         remove the keys that the hive no longer has
      --keys-dir DIR       take keys from DIR/NODE/KEY where there is such a file
      --hive-dir DIR       the hive's folder, for keys, hooks and checks (.)
      --no-substitute      ask no binary cache, here or on the nodes
      --no-gzip            compress neither connections nor copies
      --no-delta           send whole paths, and keep no systems for later deltas
      --report FILE        write each node's result as JSON
      --joblog FILE        write each node's times, as GNU parallel does
      --events FILE        write progress as lines of JSON
  -v, --verbose            also show logins and copied paths
  -h, --help               show this

Flags that were compiled in are undone by --no-reboot, --no-eager, --no-force,
--no-push-first, --no-waves, --no-rollback-on-failure, --no-prune-keys and
--halt never. WAGGLE_REVISION names the commit for the nodes' history.

Exit status: 0 all done, 1 some node is not, 2 refused with nothing changed,
130 or 143 interrupted.

Example: deploy --on @routers,@servers --reboot
END-OF-USAGE
}

# nearest_in_usage WORD: prints a hint that names the nearest flag or goal.
nearest_in_usage() {
	usage | WAGGLE_TEXT=$1 awk "$(text_of_text_awk && text_of_select_awk && text_of_suggest_awk)"
}
