package model_test

import (
	"image"
	"testing"

	"example.com/kinema/model"
)

func TestCrop(t *testing.T) {
	for text, want := range map[string]image.Rectangle{
		"640x480+100+0": image.Rect(100, 0, 740, 480), "64:48:1:2": image.Rect(1, 2, 65, 50),
		"0x480+0+0": {}, "640x480": {}, "640x480-1+0": {}, "64x48+0+0,scale=1": {},
	} {
		var c model.Crop
		if err := c.Set(text); c.Rectangle() != want || (err != nil) != want.Empty() {
			t.Errorf("%s: %v, %v", text, c, err)
		}
	}
	if err := (model.Settings{Crop: model.Crop(image.Rect(-5, 0, 5, 5))}).Check(); err == nil {
		t.Error("a crop left of the picture was accepted")
	}
}
