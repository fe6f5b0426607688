for (const data of document.querySelectorAll(".case script")) {
  const article = data.parentElement;
  const diffs = JSON.parse(data.textContent);
  const find = (selector) => article.querySelector(selector);

  const show = () => {
    const diff = diffs[find(".scrub").value];
    for (const image of article.querySelectorAll("img")) {
      const source = diff[image.dataset.shows];
      image.hidden = !source;
      if (source) image.src = source;
    }
    find("output").textContent = `frame ${diff.frame}: ${diff.passes ? "alike" : "differs"}`;
    find(".mark").hidden = !diff.mark;
    if (diff.mark) {
      find(".mark").style.left = `${100 * diff.mark[0]}%`;
      find(".mark").style.top = `${100 * diff.mark[1]}%`;
    }
  };
  const wipe = () => article.style.setProperty("--wipe", `${find(".wipe").value}%`);

  find(".scrub").value = diffs.findIndex((diff) => diff.is_worst);
  find(".scrub").addEventListener("input", show);
  find(".wipe").addEventListener("input", wipe);
  show();
  wipe();
}
