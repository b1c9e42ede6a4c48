// The parts of pdf.py that run inside a page.
window.paper = {
  // The site's menu: captions, which have no address, and pages.
  menu: () =>
    audit.all(".bd-links :is(.caption, a[href])").map((entry) => ({
      title: entry.textContent.trim(),
      url: entry.href ?? "",
      level: entry.matches(".caption") ? 0 : Number(entry.closest("li").className.match(/toctree-l(\d)/)[1]),
    })),

  headings: () =>
    audit.all("article section > h2").map((heading) => {
      const text = heading.cloneNode(true);
      for (const part of audit.all(".headerlink, mjx-math", text)) part.remove();
      return { title: text.textContent, anchor: heading.parentElement.id };
    }),

  // Paper cannot be clicked, so an entry of the index also gives its page. `numbers` is keyed by address.
  numberIndex(numbers) {
    for (const link of audit.all(".prml-index :is(li, dt) > a").filter((link) => link.href in numbers)) {
      const number = Object.assign(document.createElement("small"), { textContent: ` p.\u00a0${numbers[link.href]}` });
      link.after(number);
    }
  },

  // Links into the book get the address `book`, which pdf.py replaces with a place in the PDF.
  // Chromium records the place of an anchor only if the page links to it, so each gets a hidden link.
  markLinks([site, book]) {
    for (const link of audit.all("article a[href]")) link.href = link.href.replace(site, book);
    for (const { id } of audit.all("article [id]:not(svg *, mjx-container *)")) {
      document.body.append(Object.assign(document.createElement("a"), { href: `#${id}`, hidden: true }));
    }
  },

  addMargins([title, firstNumber]) {
    const style = document.createElement("style");
    style.textContent = `
      @page {
        font: 9pt "Source Serif";
        @top-center { content: ${JSON.stringify(title)}; font: italic 9pt "Source Serif"; color: #555; }
        @bottom-center { content: counter(page); font: 10pt "Source Serif"; }
      }
      @page :first { counter-set: page ${firstNumber}; @top-center { content: none; } }`;
    document.head.append(style);
  },
};
