// Getting about: links to a place in a page, the two menus, and the download button.
(() => {
  // A link shows its target, even one in a folded solution or hint.
  function reveal(hash) {
    const target = hash && document.getElementById(decodeURIComponent(hash.slice(1)));
    if (!target) return null;
    target.closest(".prml-solution")?.classList.add("prml-unfolded");
    target.closest("details")?.setAttribute("open", "");
    return target;
  }

  // The browser scrolls to the target before the formulas above it have taken their room.
  async function landOnTarget() {
    const target = reveal(location.hash);
    if (!target || performance.getEntriesByType("navigation")[0]?.type !== "navigate") return;
    let readerMoved = false;
    for (const type of ["wheel", "pointerdown", "keydown"]) addEventListener(type, () => (readerMoved = true), { once: true });
    await MathJax.startup.promise;
    await document.fonts.ready;
    window.fitFormulas();
    if (!readerMoved) target.scrollIntoView({ behavior: "instant" });
  }
  document.addEventListener("DOMContentLoaded", landOnTarget);
  addEventListener("hashchange", () => reveal(location.hash));

  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    if (!link || link.pathname !== location.pathname) return;
    reveal(link.hash);
    link.closest("dialog")?.close(); // on a phone, the drawer that the link is in
  });

  // The theme restores the menu's last position, wherever the current page is.
  function showCurrentPage() {
    const link = document.querySelector(".bd-sidebar-primary a.current");
    const menu = link?.closest(".bd-sidebar-primary");
    if (!menu) return;
    const offset = link.getBoundingClientRect().top - menu.getBoundingClientRect().top;
    const height = Math.min(menu.clientHeight, innerHeight);
    if (offset < 0 || offset + link.offsetHeight > height) menu.scrollTop += offset - height / 3;
  }
  addEventListener("load", showCurrentPage);
  new MutationObserver(showCurrentPage).observe(document.getElementById("pst-primary-sidebar-modal"), {
    attributeFilter: ["open"],
  });

  // The theme leaves the arrows of its menu without a name for screen readers.
  for (const arrow of document.querySelectorAll(".bd-sidenav summary")) {
    arrow.ariaLabel = `Pages of ${arrow.closest("li").querySelector("a").textContent}`;
  }

  // From a folder the download attribute is ignored, so the file comes through a script: see downloads.py.
  function saveThroughScript(event) {
    event.preventDefault();
    const { href, download } = event.currentTarget;
    const script = Object.assign(document.createElement("script"), { src: `${href}.js` });
    script.addEventListener("load", () => {
      const file = new Blob([script.source], { type: "application/octet-stream" });
      Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download }).click();
    });
    document.head.append(script);
  }
  for (const link of document.querySelectorAll(".btn-download-source-button")) {
    link.download = decodeURIComponent(link.pathname.split("/").pop());
    link.removeAttribute("target");
    if (location.protocol === "file:") link.addEventListener("click", saveThroughScript);
  }
})();
