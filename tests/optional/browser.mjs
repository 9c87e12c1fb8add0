// The HTML report in Chromium. `make test-browser` runs this, and leaves screenshots in $SHOTS.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";

const { chromium } = createRequire(import.meta.url)("playwright-core");
const shots = process.env.SHOTS;
const browser = await chromium.launch({
    executablePath: execFileSync("which", [process.env.CHROMIUM ?? "chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

const report = (operands, input) =>
    spawnSync("mcpsift", ["report", "--format", "html", ...operands], { input, encoding: "utf8" }).stdout;

// Opens the page from a file, as a reader would, and notes all that it asks for or complains of.
async function open(name, html, options = {}) {
    const url = pathToFileURL(`${shots}/${name}.html`);
    const page = await browser.newPage({ viewport: { width: 1100, height: 900 }, ...options });
    const noise = [];

    writeFileSync(url, html);
    page.on("request", (request) => request.url() !== url.href && noise.push(request.url()));
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(error.message));
    await page.goto(url.href);
    return { page, noise };
}

const leaky = report(["testdata/runs/leaky"]);
const session = report(["testdata/graph/month-end.jsonl"]);

test("recorded markup runs no script and makes no request", async (context) => {
    const hits = [];
    const server = createServer((request, response) => (hits.push(request.url), response.end()));
    await once(server.listen(0, "127.0.0.1"), "listening");
    context.after(() => (server.close(), server.closeAllConnections()));

    const steps = execFileSync("python3", ["testdata/html/markup.py", `http://127.0.0.1:${server.address().port}`]);
    const html = report([], steps);

    // Escaping has to hold by itself, without the content security policy behind it.
    for (const bypassCSP of [false, true]) {
        const { page, noise } = await open("markup", html, { bypassCSP });
        await page.$$eval("details", (all) => all.forEach((details) => (details.open = true)));
        await page.waitForLoadState("networkidle");
        assert.match(await page.textContent("h1"), /<script>window.injected/);
        assert.equal(await page.evaluate(() => window.injected), undefined);
        assert.deepEqual([...noise, ...hits], []);
    }

    // The same text does both when it is not escaped, so this test can fail.
    const { page } = await open("unescaped", JSON.parse(steps.toString().split("\n")[0]).run);
    assert.equal(await page.evaluate(() => window.injected), 1);
    assert.notDeepEqual(hits, []);
});

test("evidence and folded noise open without JavaScript", async () => {
    const { page, noise } = await open("leaky", leaky, { javaScriptEnabled: false });
    const row = page.locator("#calls .row", { hasText: "id_ed25519" }).first();
    const library = page.locator("#outside li", { hasText: "libc.so" }).first();

    assert.equal(await page.isVisible("#filter"), false);
    assert.equal(await row.locator("pre").isVisible(), false);
    await row.locator("summary").click();
    assert.match(await row.locator("pre").innerText(), /"verdict": "review"/);

    assert.equal(await library.isVisible(), false);
    await page.locator("#outside summary", { hasText: "runtime files" }).first().click();
    assert.equal(await library.isVisible(), true);
    assert.deepEqual(noise, []);
});

test("the filter keeps matching rows and looks inside folds", async () => {
    const { page, noise } = await open("leaky", leaky);
    const rows = () => page.locator("#calls .row:visible").count();
    const all = await rows();

    await page.fill("#filter [type=search]", "LIBC.so");
    assert.equal(await page.locator("#outside li", { hasText: "libc.so" }).first().isVisible(), true);
    assert.equal(await page.isVisible("#review"), false);

    await page.fill("#filter [type=search]", "");
    await page.check("#filter [type=checkbox]");
    assert.equal(await rows(), await page.locator("#calls .row .badge.bad").count());
    await page.uncheck("#filter [type=checkbox]");
    assert.equal(await rows(), all);

    await page.locator(".timeline .point.bad").first().click();
    await page.waitForSelector(".row:target[open]");
    assert.deepEqual(noise, []);
});

test("it fits light, dark, a phone and paper", async () => {
    const looks = {
        light: {},
        dark: { colorScheme: "dark" },
        phone: { viewport: { width: 360, height: 740 }, isMobile: true },
    };
    const backgrounds = {};

    for (const [name, html] of Object.entries({ leaky, session })) {
        for (const [look, options] of Object.entries(looks)) {
            const { page } = await open(name, html, options);
            const width = page.viewportSize().width;
            const result = await page.locator(".result").boundingBox();

            assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
            assert.ok(result.y + result.height < page.viewportSize().height);
            backgrounds[look] = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
            await page.screenshot({ path: `${shots}/${name}-${look}.png`, fullPage: true });
        }
    }
    assert.notEqual(backgrounds.light, backgrounds.dark);

    const { page } = await open("leaky", leaky, looks.dark);
    await page.emulateMedia({ media: "print" });
    assert.equal(await page.isVisible("nav"), false);
    assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(255, 255, 255)");
    await page.pdf({ path: `${shots}/leaky.pdf` });
});
