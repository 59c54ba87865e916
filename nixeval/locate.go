package nixeval

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"waggle/hive"
)

// place is where the user's -f points. Exactly one of file, folder and uri is set.
type place struct {
	// file is a hive outside any flake, and folder holds a flake.nix. Both are
	// absolute and free of links.
	file, folder string
	uri          string
	// query follows a folder, as in ".?submodules=1", and keeps its question mark.
	query string
	// attribute is the path after "#", if any.
	attribute []string
	// commit is set when the hive is read from git, not from the working tree.
	commit string
}

var uriScheme = regexp.MustCompile(`^[a-z][a-z0-9+.-]*:`)

func locate(config string) (place, error) {
	target, attribute := config, ""
	// A folder's own name may hold a "#".
	if cut := strings.LastIndex(config, "#"); cut >= 0 && !exists(config) {
		target, attribute = config[:cut], config[cut+1:]
	}
	query := ""
	if cut := strings.LastIndex(target, "?"); cut >= 0 && !exists(target) && !uriScheme.MatchString(target) {
		target, query = target[:cut], target[cut:]
	}
	found, err := locateTarget(target)
	if found.query = query; err == nil && query != "" && found.file != "" {
		err = hive.Problem{Message: fmt.Sprintf("%s goes only with a flake, and %s is none", hive.Printable(query), hive.Printable(found.file))}
	}
	if attribute != "" {
		found.attribute = strings.Split(attribute, ".")
	}
	return found, err
}

// FilesOf gives the files from which Open would start to read a hive. It gives none
// for a URI, or where there is no hive.
func FilesOf(config string) []string {
	switch at, _ := locate(config); {
	case at.file != "":
		return []string{at.file}
	case at.folder != "":
		return []string{filepath.Join(at.folder, "flake.nix"), filepath.Join(at.folder, "flake.lock")}
	}
	return nil
}

func locateTarget(target string) (place, error) {
	if target == "" {
		return searchUpwards()
	}
	info, err := os.Stat(target)
	if err != nil && uriScheme.MatchString(target) {
		return place{uri: target}, nil
	}
	if err != nil {
		return place{}, hive.Problem{
			Message: fmt.Sprintf("no hive: %v", err),
			Hint:    "-f takes a hive.nix, a flake.nix, a folder or a flake URI such as github:owner/repo",
		}
	}
	folder := target
	if !info.IsDir() {
		folder = filepath.Dir(target)
	}
	if folder, err = realPath(folder); err != nil {
		return place{}, err
	}
	switch name := filepath.Base(target); {
	case info.IsDir():
		if found, ok := hiveIn(folder); ok {
			return found, nil
		}
		hint := "name the hive's file or folder with -f"
		if file := filepath.Join(folder, "default.nix"); exists(file) {
			hint = "to read its default.nix, write -f " + hive.Printable(file)
		}
		return place{}, hive.Problem{Message: fmt.Sprintf("no hive: %s holds neither flake.nix nor hive.nix", hive.Printable(folder)), Hint: hint}
	case name == "flake.nix":
		return place{folder: folder}, nil
	default:
		return place{file: filepath.Join(folder, name)}, nil
	}
}

func searchUpwards() (place, error) {
	start, err := realPath(".")
	if err != nil {
		return place{}, err
	}
	for folder := start; ; folder = filepath.Dir(folder) {
		if found, ok := hiveIn(folder); ok {
			return found, nil
		}
		if folder == filepath.Dir(folder) {
			return place{}, hive.Problem{
				Message: fmt.Sprintf("no hive: there is no flake.nix or hive.nix in %s or above it", hive.Printable(start)),
				Hint:    "run this in the hive's folder, or name the hive with -f",
			}
		}
	}
}

func hiveIn(folder string) (place, bool) {
	if exists(filepath.Join(folder, "flake.nix")) {
		return place{folder: folder}, true
	}
	file := filepath.Join(folder, "hive.nix")
	return place{file: file}, exists(file)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}
