// A tab is a form. Whenever it changes, the server sends its new content.
(() => {
  const visitor = (() => {
    const bytes = crypto.getRandomValues(new Uint8Array(16));
    const fresh = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    try {
      return (localStorage.gstVisitor ??= fresh);
    } catch {
      return fresh; // A frame may be denied storage.
    }
  })();

  async function refresh(form, fields = new URLSearchParams(new FormData(form))) {
    const turn = (form.turn = (form.turn ?? 0) + 1);
    fields.set("visitor", visitor);
    form.setAttribute("aria-busy", "true");
    try {
      const response = await fetch(`gst/${form.dataset.panel}?${fields}`, { method: "POST" });
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      if (turn === form.turn) show(form, text);
    } catch (error) {
      form.querySelector(".failure")?.remove();
      const notice = Object.assign(document.createElement("p"), { className: "notice problem failure" });
      notice.textContent = `That did not work. ${error.message}`;
      form.prepend(notice);
    }
    if (turn === form.turn) form.setAttribute("aria-busy", "false");
  }

  // Swap the content, but keep the playing video, the focus and what was scrolled sideways.
  function show(form, html) {
    const video = form.querySelector("video");
    const focused = form.contains(document.activeElement) ? document.activeElement : null;
    const scrolled = Array.from(form.querySelectorAll(".scroller"), (box) => box.scrollLeft);
    const question = form.elements.q?.value;
    form.swapping = true; // Removing a field that was being typed in fires its change event.
    form.innerHTML = html;
    form.swapping = false;
    const next = form.querySelector("video");
    if (video && next?.src === video.src) next.replaceWith(video);
    form.querySelectorAll(".scroller").forEach((box, n) => (box.scrollLeft = scrolled[n] ?? 0));
    const heading = question && question !== form.elements.q?.value ? form.querySelector(".asked") : null;
    if (heading?.getBoundingClientRect().top < 0) heading.scrollIntoView();
    const twins = Array.from(form.elements).filter((field) => field.name === focused?.name && field.type !== "hidden");
    (twins.find((field) => field.value === focused.value) ?? (twins.length === 1 ? twins[0] : null))?.focus({
      preventScroll: true,
    });
  }

  // The answer's fields and its drawing follow each other.
  function drawAnswer(form) {
    const [first, second] = Array.from(form.querySelectorAll("input[name=answer]"), (field) => field.valueAsNumber);
    form.querySelector("[data-needle]")?.setAttribute("transform", `rotate(${-first || 0})`);
    const pin = form.querySelector("[data-pin]");
    if (pin && !Number.isNaN(first + second)) {
      const { width, height } = pin.ownerSVGElement.viewBox.baseVal;
      pin.setAttribute("transform", `translate(${(first * width) / 999} ${(second * height) / 999})`);
      pin.removeAttribute("visibility");
    }
  }

  function point(form, event) {
    const picker = event.target.closest("[data-pick]");
    if (!picker || (event.type === "pointermove" && !event.buttons)) return;
    const box = picker.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const values =
      picker.dataset.pick === "point"
        ? [x, y].map((share) => Math.min(999, Math.max(0, share * 999)))
        : [(Math.atan2(0.5 - x, 0.5 - y) * 180) / Math.PI];
    form.querySelectorAll("input[name=answer]").forEach((field, n) => (field.value = Math.round(values[n])));
    drawAnswer(form);
  }

  async function click(form, event) {
    const { seek, letter, share } = event.target.closest("[data-seek], [data-letter], [data-share]")?.dataset ?? {};
    if (seek) form.querySelector("video").currentTime = Number(seek);
    if (letter) form.querySelector(`input[name=answer][value="${letter}"]`)?.click();
    if (share && navigator.clipboard) {
      event.preventDefault();
      const link = event.target.closest("a");
      await navigator.clipboard.writeText(link.href).then(
        () => (link.textContent = "Link copied"),
        () => window.open(link.href),
      );
    }
  }

  window.gstMount = (form) => {
    const send = (submitter) => refresh(form, new URLSearchParams(new FormData(form, submitter)));
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (event.submitter?.name === "sort") form.elements.on_page?.remove();
      send(event.submitter);
    });
    form.addEventListener("change", (event) => {
      if (form.swapping || event.target.closest("[data-quiet]")) return;
      if (event.target.closest(".toolbar")) form.elements.on_page?.remove();
      const choice = event.target.closest("[data-chooses]");
      if (choice) form.elements[choice.dataset.chooses].value = form.elements.config.value;
      send();
    });
    form.addEventListener("input", (event) => event.target.name === "answer" && drawAnswer(form));
    form.addEventListener("click", (event) => click(form, event));
    for (const type of ["pointerdown", "pointermove"]) form.addEventListener(type, (event) => point(form, event));

    const address = new URLSearchParams(location.search);
    const linked = form.dataset.panel === "browse" && address.has("q");
    refresh(form, new URLSearchParams(linked ? { link: "", q: address.get("q"), config: address.get("config") } : {}));
    // The board may have changed while another tab was open.
    let wasHidden = false;
    new ResizeObserver(() => {
      const hidden = !form.offsetParent;
      if (hidden) form.querySelector("video")?.pause();
      else if (wasHidden && form.dataset.panel !== "trial") send();
      wasHidden = hidden;
    }).observe(form);
  };
})();
