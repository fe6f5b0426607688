for (const data of document.querySelectorAll(".case script")) {
  const article = data.parentElement;
  const exhibits = JSON.parse(data.textContent);
  const find = (selector) => article.querySelector(selector);

  const show = () => {
    const exhibit = exhibits[find(".scrub").value];
    for (const image of article.querySelectorAll("img")) {
      const source = exhibit[image.dataset.shows];
      image.hidden = !source;
      if (source) image.src = source;
    }
    find("output").textContent = `frame ${exhibit.frame}: ${exhibit.passes ? "alike" : "differs"}`;
    find(".mark").hidden = !exhibit.mark;
    if (exhibit.mark) {
      find(".mark").style.left = `${100 * exhibit.mark[0]}%`;
      find(".mark").style.top = `${100 * exhibit.mark[1]}%`;
    }
  };
  const wipe = () => article.style.setProperty("--wipe", `${find(".wipe").value}%`);

  find(".scrub").value = exhibits.findIndex((exhibit) => exhibit.is_worst);
  find(".scrub").addEventListener("input", show);
  find(".wipe").addEventListener("input", wipe);
  show();
  wipe();
}
