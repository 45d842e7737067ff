package stored_test

import "testing"

func TestAnApplyOfTheFirstReleaseCanBeUndoneAndMadeAgain(t *testing.T) {
	w := restore(t)
	changed := w.Result("show", later).ChangedPaths[0]
	applied := w.Read(changed)
	w.Locum("undo", later).Want(0, "kept no receipt")
	if ask(w, 0, "show", later).AppliedAt != "" || (w.Exists(changed) && w.Read(changed) == applied) {
		t.Fatal("the run is still applied")
	}
	w.Locum("apply", later).Want(0)
	if w.Read(changed) != applied {
		t.Errorf("%s did not come back", changed)
	}
}

func TestAnApplyOfTheFirstReleaseCannotBeUndoneWithoutItsPatch(t *testing.T) {
	w := restore(t)
	w.Locum("discard", later).Want(0)
	w.Locum("undo", later).Want(1, "its patch has been discarded")
}
