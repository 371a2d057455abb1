// Shows how far an upload has got, and then how far its import has.

const form = document.getElementById("upload");
const bar = document.getElementById("sending");
const problem = document.getElementById("upload-problem");

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const data = new FormData(form);
  const sizes = ["source", "captions"].map((name) => data.get(name).size);
  problem.textContent = "";
  if (!sizes[0]) return (problem.textContent = "That file is empty.");
  if (sizes[0] + sizes[1] > form.dataset.limit) {
    return (problem.textContent = "That is more than 1 GB. Zip the pictures in parts, or use `batao stimuli import` on the server.");
  }
  const request = new XMLHttpRequest(); // fetch() does not report an upload's progress.
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    bar.hidden = true;
    event.submitter.disabled = false;
    const page = request.responseXML;
    const refused = page?.querySelector(".errorlist, [data-news].warn")?.textContent;
    if (request.status === 200 && !refused) return location.reload();
    problem.textContent = refused ?? "The upload did not arrive. Check your connection and try again.";
  };
  request.open("POST", location.pathname);
  request.responseType = "document";
  request.send(data);
  bar.hidden = false;
  event.submitter.disabled = true;
});

while (document.querySelector("#imports progress")) {
  await new Promise((resolve) => setTimeout(resolve, 700));
  const html = await fetch(location.pathname).then((response) => response.text(), () => "");
  const fresh = new DOMParser().parseFromString(html, "text/html").getElementById("imports");
  if (fresh) document.getElementById("imports").replaceWith(fresh);
}
