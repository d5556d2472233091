folders:
  - /home/user/project/.git/objects/info
  - /home/user/project/.git/objects/pack
  - /home/user/project/.git/refs/tags
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/refs
files:
  /home/user/project/.git/COMMIT_EDITMSG: |
    Start
  /home/user/project/.git/HEAD: |
    ref: refs/heads/main
  /home/user/project/.git/config: |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  /home/user/project/.git/index: !!binary |-
    RElSQwAAAAIAAAACazia0ynSbhBrOJrTKdJuEAAA/gAAJCGEAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrTKdH1Gms4mtMp0fUaAAD+AAAkIYMAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpsNjHtsK2Y4ogDcIbvVlhptRTGIhQ==
  /home/user/project/.git/info/exclude: |
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~
  /home/user/project/.git/logs/HEAD: |
    0000000000000000000000000000000000000000 54fc2a833eeef83d5541c6378da19051d5dd2518 Test <test@example.com> 1798871763 +0000	commit (initial): Start
  /home/user/project/.git/logs/refs/heads/feature: |
    0000000000000000000000000000000000000000 54fc2a833eeef83d5541c6378da19051d5dd2518 Test <test@example.com> 1798871768 +0000
    54fc2a833eeef83d5541c6378da19051d5dd2518 c99a303a79d5139bf58bac53ab67256537faad15 Test <test@example.com> 1798871774 +0000	fetch -q --no-write-fetch-head . c99a303a79d5139bf58bac53ab67256537faad15:refs/heads/feature: fast-forward
  /home/user/project/.git/logs/refs/heads/main: |
    0000000000000000000000000000000000000000 54fc2a833eeef83d5541c6378da19051d5dd2518 Test <test@example.com> 1798871763 +0000	commit (initial): Start
  /home/user/project/.git/logs/refs/heads/ultra/run_bfd299fee0/failed: |
    0000000000000000000000000000000000000000 54fc2a833eeef83d5541c6378da19051d5dd2518 Test <test@example.com> 1798871768 +0000
    54fc2a833eeef83d5541c6378da19051d5dd2518 3d5490b9cf2cd308ebedc8eb450ca9e0c9a9e8dc Test <test@example.com> 1798871774 +0000
  /home/user/project/.git/opencode: 54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/project/.git/opencode-ultra-branches: ""
  /home/user/project/.git/opencode-ultra-landing: ""
  /home/user/project/.git/refs/heads/feature: |
    c99a303a79d5139bf58bac53ab67256537faad15
  /home/user/project/.git/refs/heads/main: |
    54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/project/.git/refs/heads/ultra/run_bfd299fee0/failed: |
    3d5490b9cf2cd308ebedc8eb450ca9e0c9a9e8dc
  /home/user/project/.gitignore: |
    *.local
  /home/user/project/notes.txt: |
    ONE
    two
    three
    four
    five
  /home/user/project/shared.txt: |
    whole
  /home/user/.local/share/opencode-ultra/kept/run_bfd299fee0/failed/files/failed.local: |
    ignored
  /home/user/.local/share/opencode-ultra/kept/run_bfd299fee0/failed/kept.json: |-
    {
      "version": 1,
      "checkout": "/home/user/project",
      "files": [
        "failed.local"
      ],
      "repositories": [],
      "branches": [],
      "pending": [],
      "escapes": [],
      "named": [
        "failed.local"
      ]
    }
  /home/user/.local/share/opencode-ultra/snapshots/run_2da8525110-edits/pack/pack-24f389f0024e4ba2662ffded2ab86e21bd469395.idx: !!binary |-
    /3RPYwAAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA
    AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAA
    AQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAA
    AAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEA
    AAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAQAAAAEAAAAB
    AAAAAQAAAAEAAAABAAAAAQAAAAEAAAABAAAAAgAAAAIAAAACAAAAAgAAAAIAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAA
    AwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAA
    AAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMA
    AAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADAAAAAwAAAAMAAAADXMui9kihLhXo0Ble
    zPZr06n+kQWy+TGmcxXJXF2qs6rG3mLlNICEdrfV4vJvlFKlazpf9s4UNVmY7MT5agpUSCDrh1PvUhLPAAAALgAAAAwAAABQJPOJ8AJOS6JmL/3tKrhu
    Ib1Gk5WZyh211MiOV6JK3H2gcbR+LYQzfg==
  /home/user/.local/share/opencode-ultra/snapshots/run_2da8525110-edits/pack/pack-24f389f0024e4ba2662ffded2ab86e21bd469395.pack: !!binary |-
    UEFDSwAAAAIAAAADuAF4nMvPS+UqKc/nKskoSk3lSssvLeJKyyxL5QIAatsITbgBeJzz93PlKinP5yrJKEpN5UrLLy3iSsssS+UCAGI7B+02eJwrz8jP
    SeUCAAisAiok84nwAk5LomYv/e0quG4hvUaTlQ==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/HEAD: |
    2e17caeaa2fa4cf378db8db87290ff63a32ff9e5
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/ORIG_HEAD: |
    2e17caeaa2fa4cf378db8db87290ff63a32ff9e5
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
    RElSQwAAAAIAAAADazia2C0/aA1rOJrYLT9oDQAA/gAAJCNVAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrfNOCHw2s4mt804IfDAAD+AAAkI1QAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABrOJrfNOCHw2s4
    mt804IfDAAD+AAAkJWEAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACnNoYXJlZC50eHQAAAAAAAAAAFRSRUUAAAAZADMgMAq/zPKV
    rNlhE54WcPDJXM80djthSOc8vDa/phtAu8T2Rr7pch//WmSY
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/objects/info/alternates: |
    /home/user/project/.git/objects
    /home/user/.local/share/opencode-ultra/snapshots/run_2da8525110
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/opencode: 54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/packed-refs: |
    c99a303a79d5139bf58bac53ab67256537faad15 refs/heads/feature
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/main
    3d5490b9cf2cd308ebedc8eb450ca9e0c9a9e8dc refs/heads/ultra/run_bfd299fee0/failed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/notes.txt: |
    ONE
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/shared.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADazia2C0/aA1rOJrYLT9oDQAA/gAAJCNVAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrfNOCHw2s4mt804IfDAAD+AAAkI1QAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABrOJrfNOCHw2s4
    mt804IfDAAD+AAAkJWEAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACnNoYXJlZC50eHQAAAAAAAAAAFRSRUUAAAAZADMgMAq/zPKV
    rNlhE54WcPDJXM80djthSOc8vDa/phtAu8T2Rr7pch//WmSY
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/HEAD: |
    c99a303a79d5139bf58bac53ab67256537faad15
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/ORIG_HEAD: |
    c99a303a79d5139bf58bac53ab67256537faad15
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
    RElSQwAAAAIAAAADazia2C9kuQxrOJrYL2S5DAAA/gAAJCNrAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJreGPtq0ms4mt4Y+2rSAAD+AAAkI1YAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    mt4Y+2rSazia3hj7atIAAP4AACQjVwAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADMgMArD24UK
    boisRODd1BDsPzy0M4iU3Wk+Ku6l7Jk0QG93697fONHX8nto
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
    /home/user/.local/share/opencode-ultra/snapshots/run_bfd299fee0
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/opencode: 54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/packed-refs: |
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/feature
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/main
    3d5490b9cf2cd308ebedc8eb450ca9e0c9a9e8dc refs/heads/ultra/run_bfd299fee0/failed
    91a9355710c4d93a7bc0a7c8b895b1d5cea1799b refs/heads/ultra/run_bfd299fee0/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/landed.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/notes.txt: |
    one
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADazia2C9kuQxrOJrYL2S5DAAA/gAAJCNrAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJreGPtq0ms4mt4Y+2rSAAD+AAAkI1YAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    mt4Y+2rSazia3hj7atIAAP4AACQjVwAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADMgMArD24UK
    boisRODd1BDsPzy0M4iU3Wk+Ku6l7Jk0QG93697fONHX8nto
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/HEAD: |
    54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/ORIG_HEAD: |
    54fc2a833eeef83d5541c6378da19051d5dd2518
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
    RElSQwAAAAIAAAACazia2C/eywxrOJrYL97LDAAA/gAAJCN8AACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrYL97LDGs4mtgv3ssMAAD+AAAkI30AAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpu6+X3RW9LblhYFj4wsp10hLuJl0A==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/info/exclude: |+
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~

    node_modules
    __pycache__


  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/objects/info/alternates: |
    /home/user/project/.git/objects
    /home/user/.local/share/opencode-ultra/snapshots/run_bfd299fee0
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/opencode: 54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/packed-refs: |
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/feature
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/main
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/ultra/run_bfd299fee0/failed
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/ultra/run_bfd299fee0/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/notes.txt: |
    one
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAACazia2C/eywxrOJrYL97LDAAA/gAAJCN8AACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrYL97LDGs4mtgv3ssMAAD+AAAkI30AAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpu6+X3RW9LblhYFj4wsp10hLuJl0A==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/HEAD: |
    54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/ORIG_HEAD: |
    54fc2a833eeef83d5541c6378da19051d5dd2518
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
    RElSQwAAAAIAAAACazia2C//VdprOJrYL/9V2gAA/gAAJCOAAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrYL/9V2ms4mtgv/1XaAAD+AAAkI4EAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpudjV4DjHUI309n1FCTpJB09aWsoA==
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
    /home/user/.local/share/opencode-ultra/snapshots/run_bfd299fee0
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/opencode: 54fc2a833eeef83d5541c6378da19051d5dd2518
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/packed-refs: |
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/feature
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/main
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/ultra/run_bfd299fee0/failed
    54fc2a833eeef83d5541c6378da19051d5dd2518 refs/heads/ultra/run_bfd299fee0/landed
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
    RElSQwAAAAIAAAACazia2C//VdprOJrYL/9V2gAA/gAAJCOAAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrYL/9V2ms4mtgv/1XaAAD+AAAkI4EAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpudjV4DjHUI309n1FCTpJB09aWsoA==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
objects:
  /home/user/project/.git/objects:
    blob 2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264: |
      *.local
    commit 3d5490b9cf2cd308ebedc8eb450ca9e0c9a9e8dc: |
      tree 5683b5c9a919d4728f84ca30c5c9d24545b8d53f
      parent 54fc2a833eeef83d5541c6378da19051d5dd2518
      author Test <test@example.com> 1798871773 +0000
      committer Test <test@example.com> 1798871773 +0000

      Work on failed
    commit 54fc2a833eeef83d5541c6378da19051d5dd2518: |
      tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b
      author Test <test@example.com> 1798871763 +0000
      committer Test <test@example.com> 1798871763 +0000

      Start
    tree 5683b5c9a919d4728f84ca30c5c9d24545b8d53f: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      68f2f2366ecee637b17b015b9d3a67b0ea23d9b5 100644 failed.txt
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    blob 68f2f2366ecee637b17b015b9d3a67b0ea23d9b5: |
      half
    tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    commit 91a9355710c4d93a7bc0a7c8b895b1d5cea1799b: |
      tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd
      parent 54fc2a833eeef83d5541c6378da19051d5dd2518
      author Test <test@example.com> 1798871774 +0000
      committer Test <test@example.com> 1798871774 +0000

      Work on landed
    blob b2f931a67315c95c5daab3aac6de62e534808476: |
      one
      two
      three
      four
      five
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
    commit c99a303a79d5139bf58bac53ab67256537faad15: |
      tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd
      parent 54fc2a833eeef83d5541c6378da19051d5dd2518
      author Test <test@example.com> 1798871774 +0000
      committer Test <test@example.com> 1798871774 +0000

      Update landed.txt, notes.txt
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/objects:
    commit 91a9355710c4d93a7bc0a7c8b895b1d5cea1799b: |
      tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd
      parent 54fc2a833eeef83d5541c6378da19051d5dd2518
      author Test <test@example.com> 1798871774 +0000
      committer Test <test@example.com> 1798871774 +0000

      Work on landed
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
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/objects:
    commit 3d5490b9cf2cd308ebedc8eb450ca9e0c9a9e8dc: |
      tree 5683b5c9a919d4728f84ca30c5c9d24545b8d53f
      parent 54fc2a833eeef83d5541c6378da19051d5dd2518
      author Test <test@example.com> 1798871773 +0000
      committer Test <test@example.com> 1798871773 +0000

      Work on failed
    tree 5683b5c9a919d4728f84ca30c5c9d24545b8d53f: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      68f2f2366ecee637b17b015b9d3a67b0ea23d9b5 100644 failed.txt
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    blob 68f2f2366ecee637b17b015b9d3a67b0ea23d9b5: |
      half
