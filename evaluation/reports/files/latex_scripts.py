"""Cyrillic and CJK text in LaTeX. Each word comes with its code points, for want of a font."""

import re

COMMAND = r"\unicodetext"
_CYRILLIC = "\u0400-\u052f"
_KANA = "\u3040-\u30ff"
_CJK = f"\u3001-\u303f{_KANA}\u3400-\u9fff\uac00-\ud7a3\uff01-\uff5e\U00020000-\U0003134f"
# A line can break only between CJK words, so they are kept short.
WORD = re.compile(f"([{_CYRILLIC}]+|[{_CJK}]{{1,8}})")
_T2A = re.compile(
    "[\u0401-\u040c\u040e-\u044f\u0451-\u045c\u045e\u045f\u0490-\u0493\u049a\u049b"
    "\u04a2\u04a3\u04ae-\u04b1\u04ba\u04bb\u04d8\u04d9\u04e8\u04e9]+"
)
# The CJK package's fonts, each with an encoding that holds just the characters that it has.
_CJK_FONTS = {"gbsn": "gb2312", "min": "iso2022_jp", "bsmi": "big5"}

PREAMBLE = r"""
% For Cyrillic and CJK text, also copy from here to \makeatother. XeLaTeX and LuaLaTeX take the
% first of the fonts below that has a word's letters. pdfLaTeX needs T2A or the CJK package.
\makeatletter
\newif\ifunicodelost
\newif\ifbt@set
\def\bt@unicode{TU}
\edef\bt@encoding{\encodingdefault}
\ifx\bt@encoding\bt@unicode
  \usepackage{fontspec}
  \def\bt@fonts{}
  \@for\bt@font:=FONTS\do{%
    \IfFontExistsTF{\bt@font}{\edef\bt@fonts{\bt@fonts\ifx\bt@fonts\@empty\else,\fi\bt@font}}{}}
  \def\bt@try#1#2{\@for\bt@font:=\bt@fonts\do{\ifbt@set\else
    \begingroup\expandafter\fontspec\expandafter{\bt@font}\global\bt@settrue
    \@tfor\bt@letter:=#2\do{\iffontchar\font\expandafter`\bt@letter\else\global\bt@setfalse\fi}%
    \ifbt@set#2\fi\endgroup\fi}}
\else
  \def\bt@cjk#1#2{\begin{CJK}{UTF8}{#1}#2\end{CJK}}
  \IfFileExists{t2acmr.fd}{\usepackage[T2A,\bt@encoding]{fontenc}%
    \@namedef{bt@T2A}##1{{\fontencoding{T2A}\fontfamily{cmr}\selectfont##1}}}{}
  \IfFileExists{CJKutf8.sty}{\usepackage{CJKutf8}%
    \IfFileExists{c70gbsn.fd}{\def\bt@gbsn{\bt@cjk{gbsn}}}{}%
    \IfFileExists{c70bsmi.fd}{\def\bt@bsmi{\bt@cjk{bsmi}}}{}%
    \IfFileExists{c70min.fd}{\def\bt@min{\bt@cjk{min}}}{}}{}
  \def\bt@try#1#2{\@for\bt@font:=#1\do{\ifbt@set\else
    \@ifundefined{bt@\bt@font}{}{\global\bt@settrue\@nameuse{bt@\bt@font}{#2}}\fi}}
\fi
\DeclareRobustCommand{\unicodetext}[3]{\leavevmode\global\bt@setfalse\bt@try{#1}{#2}%
  \ifbt@set\hskip0pt\relax\else[#3]\global\unicodelosttrue
  \PackageWarning{blocktalk}{No font has #3}\fi}
\makeatother
""".strip()
# Those of TeX Live, and then those of Linux, macOS and Windows.
_FONTS = {
    _CYRILLIC: "cmunrm.otf,Noto Serif,DejaVu Serif,Times New Roman",
    _CJK: "FandolSong-Regular.otf,HaranoAjiMincho-Regular.otf,UnBatang.ttf,Noto Serif CJK SC,"
    "WenQuanYi Micro Hei,Songti SC,Hiragino Mincho ProN,AppleMyungjo,SimSun,Malgun Gothic",
}
LOSS = (
    r"\ifunicodelost\par\emph{Some Cyrillic or CJK words are given by their code points, because "
    "this installation has no font for them. XeLaTeX or LuaLaTeX sets them, given one of the fonts "
    r"that this file names.}\fi"
)


def _holds(encoding: str, word: str) -> bool:
    return word.encode(encoding, "ignore").decode(encoding) == word


def _for_pdflatex(word: str) -> list[str]:
    """The fonts that have all its letters."""
    if re.match(f"[{_CYRILLIC}]", word):
        return ["T2A"] if _T2A.fullmatch(word) else []
    fonts = ["min", "gbsn"] if re.search(f"[{_KANA}]", word) else list(_CJK_FONTS)
    return [font for font in fonts if _holds(_CJK_FONTS[font], word)]


def spell(word: str) -> str:
    points = " ".join(f"U+{ord(letter):04X}" for letter in word)
    return f"{COMMAND}{{{','.join(_for_pdflatex(word))}}}{{{word}}}{{{points}}}"


def preamble(body: str) -> str:
    """Looking for a font takes time, so only the scripts that occur have theirs named."""
    fonts = [names for letters, names in _FONTS.items() if re.search(f"[{letters}]", body)]
    return PREAMBLE.replace("FONTS", ",".join(fonts).replace(",", ",%\n    "))
