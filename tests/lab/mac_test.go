package lab_test

import (
	"testing"

	"waggle/tests/lab"
)

func TestMacUtilities(t *testing.T) {
	l, _ := newLab(t)
	mac := l.Host(lab.Spec{Name: "mac", Kind: lab.Mac})
	mac.Sh(`printf 'a b\n' >file; chmod 4640 file; touch -d @86400.5 file; mkdir folder; ln -s folder link`)
	run := func(script string) lab.Result {
		return mac.Start(lab.Cmd{Args: []string{"/bin/sh", "-ec", script}, Env: []string{"PATH=/usr/bin:/bin:/usr/sbin:/sbin"}}).Wait()
	}
	const digest = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	for _, c := range [][2]string{
		{`echo -n 'a\tb'`, "-n a\tb\n"},
		{`printf abcdef | { head -c 2; cat; }`, "ab"},
		{`printf abcdef | { dd bs=2 count=1 iflag=fullblock status=none; echo; cat; }`, "ab\ncdef"},
		{`printf '1\n2\n3\n' | head -2 | tail -n +2`, "2\n"},
		{`stat -f '%u:%g %Mp%Lp %m %Fm %z %N%Y' file`, "0:0 4640 86400 86400.500000000 4 file\n"},
		{`stat -f %Y link; stat -L -f %Lp link`, "folder\n755\n"},
		{`ln -s folder one; ln -sfh file one; ln -s folder two; mv -fh one two; readlink two`, "file\n"},
		{`wc -c <file; wc file`, "       4\n       1       2       4 file\n"},
		{`cp file copy; sed -i '' -e 's/a/ /' copy; cut -d ' ' -f 3 copy`, "b\n"},
		{`find . -name -printf -o -name file -exec echo -printf {} +; xargs echo empty </dev/null`, "-printf ./file\n"},
		{`date -u -r 86400 +%d.%N; sleep 0.01; env -i A='b c' /usr/bin/printenv A`, "02.N\nb c\n"},
		{`: >empty; openssl dgst -sha256 empty`, "SHA256(empty)= " + digest + "\n"},
		{`dscacheutil -q group -a name staff; dscacheutil -q user -a name nemo`, "name: staff\npassword: *\ngid: 20\n\n"},
		{`ps -o ppid= -p $$; ps -o lstart= -p $$ | wc -c; ps -ww -o command= -p $$ | cut -c 1-11`, "    1\n      29\n/bin/sh -ec\n"},
	} {
		equal(t, c[0], run(c[0]).Expect(0).Stdout, c[1])
	}
	for _, script := range []string{
		"head -c 0 file", "dd if=file iflag=count_bytes", "stat -c %u file", "ln -sT file new", "mv -T file new", "cat file -n",
		"tail --pid=1 file", "tail -s 1 file", "find . -printf %p", "find -name file", "xargs -d x", "sed -i s/a/b/ file", "grep -P a file",
		"readlink -f missing", "readlink -e file", "sleep 0s", "date -d @0", "env -C / true", "ps -o pid= -p 99999", "sysctl -n kernel.ostype",
	} {
		if r := run(script); r.Exit == 0 {
			t.Errorf("a Mac would refuse %s", r)
		}
	}
}
