"""What is too long for one slide goes on to the next, and nothing of it is lost."""

from bs4 import BeautifulSoup

from coursekit.site.slides.exhibits import parts_of


def slides_of(html):
    block = BeautifulSoup(html, "html.parser").contents[0]
    return [BeautifulSoup(part.html, "html.parser") for part in parts_of(block)]


def test_a_long_table_repeats_its_header():
    rows = "".join(f"<tr><td>{n}</td></tr>" for n in range(20))
    slides = slides_of(f"<div><table><thead><th>n</th></thead><tbody>{rows}</tbody></table></div>")
    assert [slide.th.text for slide in slides] == ["n"] * 3
    assert [int(cell.text) for slide in slides for cell in slide.select("td")] == list(range(20))


def test_a_long_listing_keeps_its_body_and_its_marked_line():
    body = [f"    x = {n}" for n in range(24)]
    code = "\n".join(["def f(", "    x: int,", ") -> int:", *body])
    code = code.replace("    x = 20\n", '<span class="hll">    x = 20\n</span>')
    figure = f'<figure class="coursekit coursekit-source"><div class="ck-code"><pre>{code}'
    first, second = slides_of(f'<div class="cell"><div class="cell_output"><div>{figure}')
    assert (first.pre.text + second.pre.text).splitlines() == ["def f(...):", *body]
    assert [line.text for line in second.select(".hll")] == ["    x = 20\n"]
