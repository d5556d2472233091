folders:
  - /home/user/project/.git/objects/info
  - /home/user/project/.git/objects/pack
  - /home/user/project/.git/refs/tags
  - /home/user/.local/share/opencode-ultra/snapshots/run_39e703c81e
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/refs
files:
  /home/user/project/.git/COMMIT_EDITMSG: |
    Start
  /home/user/project/.git/HEAD: |
    ref: refs/heads/main
  /home/user/project/.git/ORIG_HEAD: |
    8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc
  /home/user/project/.git/config: |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  /home/user/project/.git/index: !!binary |-
    RElSQwAAAAIAAAAEazia1zg1129rOJrXODXXbwAA/gAAJCKkAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrfGe+OyGs4mt8Z747IAAD+AAAkJdcAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    muAPrwu/azia4A+vC78AAP4AACQk6QAAgaQAAAAAAAAAAAAAAAa31eLyb5RSpWs6X/bOFDVZmOzE+QAJbW92ZWQudHh0AGs4mt8Z747Iazia3xnvjsgA
    AP4AACQiowAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADQgMAqlwUlkCaHMYp26T8Vw5XLvWrnw
    mU3/0zut3G6MOivgA/ClHY6atcQ4
  /home/user/project/.git/info/exclude: |
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~
  /home/user/project/.git/logs/HEAD: |
    0000000000000000000000000000000000000000 b3a8bbfd05339d9572df8f26b1319be1a5441c02 Test <test@example.com> 1798871767 +0000	commit (initial): Start
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc Test <test@example.com> 1798871775 +0000	merge 8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc: Fast-forward
    8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc 2730a15e09fed4ab48ce71cdebab598f2657d468 Test <test@example.com> 1798871776 +0000	merge 2730a15e09fed4ab48ce71cdebab598f2657d468: Fast-forward
  /home/user/project/.git/logs/refs/heads/main: |
    0000000000000000000000000000000000000000 b3a8bbfd05339d9572df8f26b1319be1a5441c02 Test <test@example.com> 1798871767 +0000	commit (initial): Start
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc Test <test@example.com> 1798871775 +0000	merge 8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc: Fast-forward
    8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc 2730a15e09fed4ab48ce71cdebab598f2657d468 Test <test@example.com> 1798871776 +0000	merge 2730a15e09fed4ab48ce71cdebab598f2657d468: Fast-forward
  /home/user/project/.git/logs/refs/heads/ultra/run_39e703c81e/checked: |
    0000000000000000000000000000000000000000 b3a8bbfd05339d9572df8f26b1319be1a5441c02 Test <test@example.com> 1798871771 +0000
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 b1c44b0c8119d01069745c9c26d97294cf40cd1e Test <test@example.com> 1798871776 +0000
  /home/user/project/.git/logs/refs/heads/ultra/run_39e703c81e/moved: |
    0000000000000000000000000000000000000000 b3a8bbfd05339d9572df8f26b1319be1a5441c02 Test <test@example.com> 1798871771 +0000
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 9bb38ce3a118afe73c552f42dd2028377c315eb7 Test <test@example.com> 1798871775 +0000
  /home/user/project/.git/opencode-ultra-branches: ""
  /home/user/project/.git/opencode-ultra-landing: ""
  /home/user/project/.git/refs/heads/main: |
    2730a15e09fed4ab48ce71cdebab598f2657d468
  /home/user/project/.git/refs/heads/ultra/run_39e703c81e/checked: |
    b1c44b0c8119d01069745c9c26d97294cf40cd1e
  /home/user/project/.git/refs/heads/ultra/run_39e703c81e/moved: |
    9bb38ce3a118afe73c552f42dd2028377c315eb7
  /home/user/project/.gitignore: |
    *.local
  /home/user/project/landed.txt: |
    whole
  /home/user/project/moved.txt: |
    whole
  /home/user/project/notes.txt: |
    one
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/COMMIT_EDITMSG: |
    Work on moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/HEAD: |
    ref: refs/heads/ultra/run_39e703c81e/moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/ORIG_HEAD: |
    9bb38ce3a118afe73c552f42dd2028377c315eb7
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/config: |
    [include]
    	path = "/home/user/project/.git/config"
    [include]
    	path = "/home/user/project/.git/config.worktree"
    [core]
    	bare = false
    	logAllRefUpdates = true
    	fsmonitor = false
    	splitIndex = false
    	ignoreStat = false
    	longpaths = true
    	sparseCheckoutCone = false
    	repositoryFormatVersion = 0
    [index]
    	sparse = false
    [commit]
    	gpgSign = false
    [gc]
    	auto = 0
    [maintenance]
    	auto = false
    [submodule]
    	recurse = false
    [lfs]
    	skipDownloadErrors = true
    [extensions]
    [user]
    	name = "Test"
    	email = "test@example.com"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/index: !!binary |-
    RElSQwAAAAIAAAADazia2zUhdM9rOJrbNSF0zwAA/gAAJCTVAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrfKD2qxWs4mt8oParFAAD+AAAkJQUAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACW1vdmVkLnR4dABrOJrbNSF0z2s4
    mts1IXTPAAD+AAAkJNYAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAKcMb7/FTjzxGGtn2m
    q1Tou7LLtiypUwponxEG+PDqYA8kGsnEzdOEpw==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/logs/HEAD: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 b3a8bbfd05339d9572df8f26b1319be1a5441c02 Test <test@example.com> 1798871771 +0000	reset: moving to HEAD
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 9bb38ce3a118afe73c552f42dd2028377c315eb7 Test <test@example.com> 1798871775 +0000	commit: Work on moved
    9bb38ce3a118afe73c552f42dd2028377c315eb7 9bb38ce3a118afe73c552f42dd2028377c315eb7 Test <test@example.com> 1798871776 +0000	reset: moving to HEAD
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/logs/refs/heads/ultra/run_39e703c81e/moved: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 9bb38ce3a118afe73c552f42dd2028377c315eb7 Test <test@example.com> 1798871775 +0000	commit: Work on moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/objects/info/alternates: |
    /home/user/project/.git/objects
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/packed-refs: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/main
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/checked
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/landed
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/refs/heads/ultra/run_39e703c81e/moved: |
    9bb38ce3a118afe73c552f42dd2028377c315eb7
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/moved.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/notes.txt: |
    one
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAACazia2zUhdM9rOJrbNSF0zwAA/gAAJCTVAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrbNSF0z2s4mts1IXTPAAD+AAAkJNYAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpsU82hh4jX5em7nK13nKiKhGjl6lQ==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/HEAD: |
    2730a15e09fed4ab48ce71cdebab598f2657d468
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/ORIG_HEAD: |
    2730a15e09fed4ab48ce71cdebab598f2657d468
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/config: |
    [include]
    	path = "/home/user/project/.git/config"
    [include]
    	path = "/home/user/project/.git/config.worktree"
    [core]
    	bare = false
    	logAllRefUpdates = true
    	fsmonitor = false
    	splitIndex = false
    	ignoreStat = false
    	longpaths = true
    	sparseCheckoutCone = false
    	repositoryFormatVersion = 0
    [index]
    	sparse = false
    [commit]
    	gpgSign = false
    [gc]
    	auto = 0
    [maintenance]
    	auto = false
    [submodule]
    	recurse = false
    [lfs]
    	skipDownloadErrors = true
    [extensions]
    [user]
    	name = "Test"
    	email = "test@example.com"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/index: !!binary |-
    RElSQwAAAAIAAAAEazia2zYRtOxrOJrbNhG07AAA/gAAJCTkAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrgB2kJbWs4muAHaQltAAD+AAAkIxQAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    muAHaQltazia4AdpCW0AAP4AACQkyAAAgaQAAAAAAAAAAAAAAAa31eLyb5RSpWs6X/bOFDVZmOzE+QAJbW92ZWQudHh0AGs4muAHaQltazia4AdpCW0A
    AP4AACQjLAAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADQgMAqlwUlkCaHMYp26T8Vw5XLvWrnw
    mRboQqrejP2vg6VSN4qB16hedQ1C
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/objects/info/alternates: |
    /home/user/project/.git/objects
    /home/user/.local/share/opencode-ultra/snapshots/run_39e703c81e
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/packed-refs: |
    8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc refs/heads/main
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/checked
    9bb38ce3a118afe73c552f42dd2028377c315eb7 refs/heads/ultra/run_39e703c81e/moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/landed.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/moved.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/notes.txt: |
    one
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAAEazia2zYRtOxrOJrbNhG07AAA/gAAJCTkAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrgB2kJbWs4muAHaQltAAD+AAAkIxQAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    muAHaQltazia4AdpCW0AAP4AACQkyAAAgaQAAAAAAAAAAAAAAAa31eLyb5RSpWs6X/bOFDVZmOzE+QAJbW92ZWQudHh0AGs4muAHaQltazia4AdpCW0A
    AP4AACQjLAAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADQgMAqlwUlkCaHMYp26T8Vw5XLvWrnw
    mRboQqrejP2vg6VSN4qB16hedQ1C
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/COMMIT_EDITMSG: |
    Work on checked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/HEAD: |
    ref: refs/heads/ultra/run_39e703c81e/checked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/ORIG_HEAD: |
    b1c44b0c8119d01069745c9c26d97294cf40cd1e
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/config: |
    [include]
    	path = "/home/user/project/.git/config"
    [include]
    	path = "/home/user/project/.git/config.worktree"
    [core]
    	bare = false
    	logAllRefUpdates = true
    	fsmonitor = false
    	splitIndex = false
    	ignoreStat = false
    	longpaths = true
    	sparseCheckoutCone = false
    	repositoryFormatVersion = 0
    [index]
    	sparse = false
    [commit]
    	gpgSign = false
    [gc]
    	auto = 0
    [maintenance]
    	auto = false
    [submodule]
    	recurse = false
    [lfs]
    	skipDownloadErrors = true
    [extensions]
    [user]
    	name = "Test"
    	email = "test@example.com"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/index: !!binary |-
    RElSQwAAAAIAAAADazia2zXUq+xrOJrbNdSr7AAA/gAAJCTdAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrgEot3v2s4muASi3e/AAD+AAAkJPQAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkAC2NoZWNrZWQudHh0AAAAAAAAAGs4
    mts11Kvsazia2zXUq+wAAP4AACQk3gAAgaQAAAAAAAAAAAAAABiy+TGmcxXJXF2qs6rG3mLlNICEdgAJbm90ZXMudHh0AFRSRUUAAAAZADMgMAqfItzL
    7+Jwsp6Fp3hxSBxrDow8lkebFiUHi0DMWCG98UIB4yzIBPRk
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/logs/HEAD: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 b3a8bbfd05339d9572df8f26b1319be1a5441c02 Test <test@example.com> 1798871771 +0000	reset: moving to HEAD
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 b1c44b0c8119d01069745c9c26d97294cf40cd1e Test <test@example.com> 1798871776 +0000	commit: Work on checked
    b1c44b0c8119d01069745c9c26d97294cf40cd1e b1c44b0c8119d01069745c9c26d97294cf40cd1e Test <test@example.com> 1798871776 +0000	reset: moving to HEAD
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/logs/refs/heads/ultra/run_39e703c81e/checked: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 b1c44b0c8119d01069745c9c26d97294cf40cd1e Test <test@example.com> 1798871776 +0000	commit: Work on checked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/objects/info/alternates: |
    /home/user/project/.git/objects
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/packed-refs: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/main
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/checked
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/landed
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/refs/heads/ultra/run_39e703c81e/checked: |
    b1c44b0c8119d01069745c9c26d97294cf40cd1e
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/checked.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/notes.txt: |
    one
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAACazia2zXUq+xrOJrbNdSr7AAA/gAAJCTdAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrbNdSr7Gs4mts11KvsAAD+AAAkJN4AAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpt0M0IeA7FxktC5Mfm6MIaMPrzAdg==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/HEAD: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/ORIG_HEAD: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/config: |
    [include]
    	path = "/home/user/project/.git/config"
    [include]
    	path = "/home/user/project/.git/config.worktree"
    [core]
    	bare = false
    	logAllRefUpdates = true
    	fsmonitor = false
    	splitIndex = false
    	ignoreStat = false
    	longpaths = true
    	sparseCheckoutCone = false
    	repositoryFormatVersion = 0
    [index]
    	sparse = false
    [commit]
    	gpgSign = false
    [gc]
    	auto = 0
    [maintenance]
    	auto = false
    [submodule]
    	recurse = false
    [lfs]
    	skipDownloadErrors = true
    [extensions]
    [user]
    	name = "Test"
    	email = "test@example.com"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/index: !!binary |-
    RElSQwAAAAIAAAACazia2zjuIOxrOJrbOO4g7AAA/gAAJCUGAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrbOO4g7Gs4mts47iDsAAD+AAAkJQcAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpt2GMv415Jgs5LUMff08pgz5Q7DxA==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/objects/info/alternates: |
    /home/user/project/.git/objects
    /home/user/.local/share/opencode-ultra/snapshots/run_39e703c81e
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/packed-refs: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/main
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/checked
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/landed
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/notes.txt: |
    one
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAACazia2zjuIOxrOJrbOO4g7AAA/gAAJCUGAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrbOO4g7Gs4mts47iDsAAD+AAAkJQcAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpt2GMv415Jgs5LUMff08pgz5Q7DxA==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/HEAD: |
    8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/ORIG_HEAD: |
    8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/config: |
    [include]
    	path = "/home/user/project/.git/config"
    [include]
    	path = "/home/user/project/.git/config.worktree"
    [core]
    	bare = false
    	logAllRefUpdates = true
    	fsmonitor = false
    	splitIndex = false
    	ignoreStat = false
    	longpaths = true
    	sparseCheckoutCone = false
    	repositoryFormatVersion = 0
    [index]
    	sparse = false
    [commit]
    	gpgSign = false
    [gc]
    	auto = 0
    [maintenance]
    	auto = false
    [submodule]
    	recurse = false
    [lfs]
    	skipDownloadErrors = true
    [extensions]
    [user]
    	name = "Test"
    	email = "test@example.com"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/index: !!binary |-
    RElSQwAAAAIAAAADazia2zloMuxrOJrbOWgy7AAA/gAAJCUWAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrfFDa2yWs4mt8UNrbJAAD+AAAkJWIAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    mt8UNrbJazia3xQ2tskAAP4AACQlFwAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADMgMArD24UK
    boisRODd1BDsPzy0M4iU3a8sJAmJ8rt9GBjd3wEzn5GapicF
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/objects/info/alternates: |
    /home/user/project/.git/objects
    /home/user/.local/share/opencode-ultra/snapshots/run_39e703c81e
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/packed-refs: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/main
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/checked
    c76939f84afe406520f7a88ec9f15cb6878b4476 refs/heads/ultra/run_39e703c81e/landed
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/landed.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/notes.txt: |
    one
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADazia2zloMuxrOJrbOWgy7AAA/gAAJCUWAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrfFDa2yWs4mt8UNrbJAAD+AAAkJWIAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    mt8UNrbJazia3xQ2tskAAP4AACQlFwAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADMgMArD24UK
    boisRODd1BDsPzy0M4iU3a8sJAmJ8rt9GBjd3wEzn5GapicF
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/HEAD: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/ORIG_HEAD: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/config: |
    [include]
    	path = "/home/user/project/.git/config"
    [include]
    	path = "/home/user/project/.git/config.worktree"
    [core]
    	bare = false
    	logAllRefUpdates = true
    	fsmonitor = false
    	splitIndex = false
    	ignoreStat = false
    	longpaths = true
    	sparseCheckoutCone = false
    	repositoryFormatVersion = 0
    [index]
    	sparse = false
    [commit]
    	gpgSign = false
    [gc]
    	auto = 0
    [maintenance]
    	auto = false
    [submodule]
    	recurse = false
    [lfs]
    	skipDownloadErrors = true
    [extensions]
    [user]
    	name = "Test"
    	email = "test@example.com"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/index: !!binary |-
    RElSQwAAAAIAAAACazia2zrWaOtrOJrbOtZo6wAA/gAAJCUaAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrbOtZo62s4mts61mjrAAD+AAAkJRsAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKptceDiTufWzi4c1f5MMazY2ezkSrg==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/objects/info/alternates: |
    /home/user/project/.git/objects
    /home/user/.local/share/opencode-ultra/snapshots/run_39e703c81e
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/packed-refs: |
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/main
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/checked
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/landed
    b3a8bbfd05339d9572df8f26b1319be1a5441c02 refs/heads/ultra/run_39e703c81e/moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/notes.txt: |
    one
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAACazia2zrWaOtrOJrbOtZo6wAA/gAAJCUaAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrbOtZo62s4mts61mjrAAD+AAAkJRsAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKptceDiTufWzi4c1f5MMazY2ezkSrg==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
objects:
  /home/user/project/.git/objects:
    commit 2730a15e09fed4ab48ce71cdebab598f2657d468: |
      tree a5c1496409a1cc629dba4fc570e572ef5ab9f099
      parent 8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc
      author Test <test@example.com> 1798871776 +0000
      committer Test <test@example.com> 1798871776 +0000

      Update moved.txt
    blob 2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264: |
      *.local
    tree 70c6fbfc54e3cf1186b67da6ab54e8bbb2cbb62c: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 moved.txt
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    commit 8b35eb5f843f3a2ca80c8f65de752f1b8e5522cc: |
      tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd
      parent b3a8bbfd05339d9572df8f26b1319be1a5441c02
      author Test <test@example.com> 1798871775 +0000
      committer Test <test@example.com> 1798871775 +0000

      Update landed.txt, notes.txt
    commit 9bb38ce3a118afe73c552f42dd2028377c315eb7: |
      tree 70c6fbfc54e3cf1186b67da6ab54e8bbb2cbb62c
      parent b3a8bbfd05339d9572df8f26b1319be1a5441c02
      author Test <test@example.com> 1798871775 +0000
      committer Test <test@example.com> 1798871775 +0000

      Work on moved
    tree 9f22dccbefe270b29e85a77871481c6b0e8c3c96: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 checked.txt
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    tree a5c1496409a1cc629dba4fc570e572ef5ab9f099: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 landed.txt
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 moved.txt
      b80f223d08e2bf5eded81bcf6783e702a30a5560 100644 notes.txt
    commit b1c44b0c8119d01069745c9c26d97294cf40cd1e: |
      tree 9f22dccbefe270b29e85a77871481c6b0e8c3c96
      parent b3a8bbfd05339d9572df8f26b1319be1a5441c02
      author Test <test@example.com> 1798871776 +0000
      committer Test <test@example.com> 1798871776 +0000

      Work on checked
    blob b2f931a67315c95c5daab3aac6de62e534808476: |
      one
      two
      three
      four
      five
    commit b3a8bbfd05339d9572df8f26b1319be1a5441c02: |
      tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b
      author Test <test@example.com> 1798871767 +0000
      committer Test <test@example.com> 1798871767 +0000

      Start
    blob b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9: |
      whole
    blob b80f223d08e2bf5eded81bcf6783e702a30a5560: |
      one
      two
      THREE
      four
      five
    tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 landed.txt
      b80f223d08e2bf5eded81bcf6783e702a30a5560 100644 notes.txt
    commit c76939f84afe406520f7a88ec9f15cb6878b4476: |
      tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd
      parent b3a8bbfd05339d9572df8f26b1319be1a5441c02
      author Test <test@example.com> 1798871775 +0000
      committer Test <test@example.com> 1798871775 +0000

      Work on landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/objects:
    tree 70c6fbfc54e3cf1186b67da6ab54e8bbb2cbb62c: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 moved.txt
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    commit 9bb38ce3a118afe73c552f42dd2028377c315eb7: |
      tree 70c6fbfc54e3cf1186b67da6ab54e8bbb2cbb62c
      parent b3a8bbfd05339d9572df8f26b1319be1a5441c02
      author Test <test@example.com> 1798871775 +0000
      committer Test <test@example.com> 1798871775 +0000

      Work on moved
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/objects:
    blob b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9: |
      whole
    blob b80f223d08e2bf5eded81bcf6783e702a30a5560: |
      one
      two
      THREE
      four
      five
    tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 landed.txt
      b80f223d08e2bf5eded81bcf6783e702a30a5560 100644 notes.txt
    commit c76939f84afe406520f7a88ec9f15cb6878b4476: |
      tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd
      parent b3a8bbfd05339d9572df8f26b1319be1a5441c02
      author Test <test@example.com> 1798871775 +0000
      committer Test <test@example.com> 1798871775 +0000

      Work on landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/objects:
    tree 9f22dccbefe270b29e85a77871481c6b0e8c3c96: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 checked.txt
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    commit b1c44b0c8119d01069745c9c26d97294cf40cd1e: |
      tree 9f22dccbefe270b29e85a77871481c6b0e8c3c96
      parent b3a8bbfd05339d9572df8f26b1319be1a5441c02
      author Test <test@example.com> 1798871776 +0000
      committer Test <test@example.com> 1798871776 +0000

      Work on checked
