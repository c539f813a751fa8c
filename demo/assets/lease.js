// Renews the lock while the page is open. If the page is closed, the lease runs out by itself.
const lease = document.getElementById("lease");
const save = document.getElementById("save");

const timer = setInterval(async () => {
  const body = new URLSearchParams({csrf: save.form.elements.csrf.value});
  const answer = await fetch(lease.dataset.renew, {method: "POST", body, redirect: "manual"});
  if (answer.status === 200) {
    document.getElementById("until").textContent = await answer.text();
  } else if (answer.status < 500) {
    clearInterval(timer);
    lease.className = "banner bad";
    lease.textContent = answer.status === 409 ? await answer.text() : "This draft has been saved or discarded.";
    Object.assign(save, {name: "relock", value: "yes", textContent: "Lock again and save"});
  }
}, 3000);
