package model

// newestFormat is the latest version of the file's layout, which docs/model-file.md describes.
const newestFormat = 2

// format returns the earliest version of the layout whose readers all understand the model.
// An earlier reader then refuses a model that it would misread, and still opens the others.
func (m *Model) format() int {
	if v := m.Vectors; v != nil && v.Classifier != nil {
		if c := v.Classifier; c.Suppressed || len(c.Selected) > 0 || c.Gate != nil {
			return 2
		}
	}
	if m.Frames != nil && m.Frames.Marginal || m.Settings.Crop != (Crop{}) {
		return 2
	}
	return 1
}
