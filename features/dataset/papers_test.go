package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// described words each row's file within a folder, label, range and side.
func described(dir string, rows []Row) (words []string) {
	for _, row := range rows {
		word := strings.TrimSpace(fmt.Sprint(filepath.ToSlash(strings.TrimPrefix(row.Path, dir+string(filepath.Separator))), " ", row.Label, " ", row.Range))
		if row.Test {
			word += " test"
		}
		words = append(words, word)
	}
	return words
}

func loadWith(t *testing.T, location string, o Options) *Set {
	t.Helper()
	set, err := Load(location, o)
	must(t, err)
	return set
}

const miniatureKTH = "\r\nA made-up list, with 2 actions.\r\n\r\nTraining:   person11, 12\r\nValidation: person01\r\nTest:       person22, 02 \r\n\r\n" +
	"person01_boxing_d1\t\tframes\t1-9, 9-20\r\nperson02_walking_d4  \tframes\t31-40, 5-6\r\nperson11_boxing_d3\t*missing*\r\nperson12_walking_d1\tframes\t2-2\r\n"

func TestKTH(t *testing.T) {
	dir := tree(t, "boxing/person01_boxing_d1_uncomp.avi", "person02_walking_d4_uncomp.mp4")
	list := write(t, dir, "00sequences.txt", miniatureKTH)
	set := load(t, list)
	equal(t, described(dir, set.Rows), []string{
		"boxing/person01_boxing_d1_uncomp.avi boxing start to frame 9", "boxing/person01_boxing_d1_uncomp.avi boxing frame 8 to frame 20",
		"person02_walking_d4_uncomp.mp4 walking frame 30 to frame 40 test", "person02_walking_d4_uncomp.mp4 walking frame 4 to frame 6 test",
		"walking/person12_walking_d1_uncomp.avi walking frame 1 to frame 2",
	})
	equal(t, set.Rows[0].Group+" by "+set.Grouping, "person01 by person")
	equal(t, Is(list, Options{}), true)
	for line, want := range map[string]string{
		"person03_boxing_d1 frames 1-2": "person03 is not on a line above",
		"person01_boxing_d2 frames 0-2": `"0-2" is not a range`,
		"person01_boxing_d2 frames 3-2": `"3-2" is not a range`,
		"person01_boxing_d2 1-2":        `"person01_boxing_d2 1-2" is not a clip`,
	} {
		_, err := Load(write(t, dir, "bad.txt", miniatureKTH+line), Options{})
		refused(t, err, "bad.txt: line 12: "+want)
	}
}

func TestPublishedKTHList(t *testing.T) {
	root := os.Getenv("KINEMA_DATA")
	if root == "" {
		t.Skip("KINEMA_DATA does not name the public data")
	}
	set := loadWith(t, filepath.Join(root, "kth", "00sequences.txt"), Options{VideoRoot: filepath.Join(root, "kth", "clips")})
	train, test := set.Split()
	equal(t, []int{len(train), len(test), len(Classes(train))}, []int{1528, 863, 6})
	_, err := os.Stat(train[0].Path)
	must(t, err)
}

func TestOlympicSports(t *testing.T) {
	dir := tree(t, "bowling/a-b_00001_00090.seq", "bowling/c_00100_00200.avi", "bowling/unlisted.avi", "vault/d.e_00001_00002.mp4")
	write(t, dir, "train_test_split/train/bowling.txt", "a-b_00001_00090\n")
	write(t, dir, "train_test_split/train/vault.txt", "d.e_00001_00002\r\n\r\nabsent\r\n")
	write(t, dir, "train_test_split/test/bowling.txt", "c_00100_00200")
	lists := filepath.Join(dir, "train_test_split")
	set := loadWith(t, lists, Options{VideoRoot: dir})
	equal(t, described(dir, set.Rows), []string{
		"bowling/c_00100_00200.avi bowling test", "bowling/a-b_00001_00090.seq bowling", "vault/d.e_00001_00002.mp4 vault", "vault/absent vault",
	})
	equal(t, len(set.Lists), 3)

	write(t, dir, "bowling/c_00100_00200.mp4", "")
	_, err := Load(lists, Options{VideoRoot: dir})
	refused(t, err, "bowling.txt: line 1: c_00100_00200 could be")
}

func TestMITIndoor(t *testing.T) {
	dir := tree(t, "Images/bar/a.jpg", "Images/gym/my gym 2.jpg")
	set := loadWith(t, write(t, dir, "TrainImages.txt", "bar/a.jpg\r\ngym/my gym 2.jpg"), Options{VideoRoot: filepath.Join(dir, "Images")})
	equal(t, described(dir, set.Rows), []string{"Images/bar/a.jpg bar", "Images/gym/my gym 2.jpg gym"})
	equal(t, set.Notes, nil)
}
