package nixeval

import "testing"

func TestReadingAheadIsCachedAndNeverStale(t *testing.T) {
	f := newFixture(t)
	oneWorker(t)
	f.writeFlake(`colmena = ` + tagged(`builtins.readFile ./tag`) + `;`)
	expect := func(tag string, passes int) (derivation string) {
		t.Helper()
		f.log.Reset()
		e := f.open(f.dir)
		f.must(e.ReadAhead(t.Context(), []string{"a"}, false))
		equal(t, []string{tag}, f.nodes(e, "a")["a"].Tags)
		system := f.systems(e, "a")["a"]
		equal(t, tag, nameOf(system.Path))
		equal(t, true, exists(system.Derivation))
		equal(t, passes, f.traces("evaluated"))
		return system.Derivation
	}
	for _, tag := range []string{"one", "two"} {
		f.write("tag", tag)
		expect(tag, 1)
		f.run("nix-store", "--delete", expect(tag, 0))
		expect(tag, 1)
	}
}

func TestReadingAheadChangesNoAnswer(t *testing.T) {
	f := newModuleFixture(t)
	text, names := numbered(4, 1, `{ deployment.targetHost = null; }`)
	e := f.hiveNix(text)
	f.must(e.ReadAhead(t.Context(), names, false))
	equal(t, 3, f.traces("system"))
	equal(t, f.nodes(f.hiveNix(text)), f.nodes(e))
	equal(t, f.systems(f.hiveNix(text), names...), f.systems(e, names...))
}
