// "Try it first" folds what follows each problem: see derived/problems.py. layout.html restores the setting.
(() => {
  const settings = document.documentElement.dataset;
  const switches = document.querySelectorAll(".prml-try input");

  function showSetting() {
    for (const input of switches) input.checked = settings.tryFirst === "true";
  }

  for (const input of switches) {
    input.addEventListener("change", () => {
      const before = input.getBoundingClientRect().top;
      settings.tryFirst = input.checked;
      localStorage.setItem("prml-try-first", input.checked);
      for (const solution of document.querySelectorAll(".prml-solution")) solution.classList.remove("prml-unfolded");
      showSetting();
      scrollBy({ top: input.getBoundingClientRect().top - before, behavior: "instant" }); // solutions above it moved
    });
  }

  for (const button of document.querySelectorAll(".prml-unfold")) {
    button.addEventListener("click", () => {
      const solution = button.nextElementSibling;
      solution.classList.add("prml-unfolded");
      solution.tabIndex = -1; // the button goes, so the keyboard carries on from here
      solution.focus({ preventScroll: true });
    });
  }
  showSetting();
})();
