folders:
  - /home/user/project/.git/objects/info
  - /home/user/project/.git/objects/pack
  - /home/user/project/.git/refs/tags
  - /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/refs
  - /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/refs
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
    RElSQwAAAAIAAAACaziayQi6e9BrOJrJCLp70AAA/gAAJAcXAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrJCLoKcGs4mskIugpwAAD+AAAkBxUAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpvles30nsX8JjBSZErVJEBiUuXPDg==
  /home/user/project/.git/info/exclude: |
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~
  /home/user/project/.git/logs/HEAD: |
    0000000000000000000000000000000000000000 c850f993b07d28a7614fbb7bb92a3b097f93438c Test <test@example.com> 1798871753 +0000	commit (initial): Start
  /home/user/project/.git/logs/refs/heads/main: |
    0000000000000000000000000000000000000000 c850f993b07d28a7614fbb7bb92a3b097f93438c Test <test@example.com> 1798871753 +0000	commit (initial): Start
  /home/user/project/.git/logs/refs/heads/ultra/run_9b93f0ae8f/cut: |
    0000000000000000000000000000000000000000 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 Test <test@example.com> 1798871759 +0000
  /home/user/project/.git/logs/refs/heads/ultra/run_9b93f0ae8f/failed: |
    0000000000000000000000000000000000000000 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 Test <test@example.com> 1798871759 +0000
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 1c60037f5af011a80d1f58039aca588aaee3ac30 Test <test@example.com> 1798871766 +0000
  /home/user/project/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/project/.git/opencode-ultra-branches: ""
  /home/user/project/.git/opencode-ultra-landing: ""
  /home/user/project/.git/refs/heads/main: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/project/.git/refs/heads/ultra/run_9b93f0ae8f/cut: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
  /home/user/project/.git/refs/heads/ultra/run_9b93f0ae8f/failed: |
    1c60037f5af011a80d1f58039aca588aaee3ac30
  /home/user/project/.gitignore: |
    *.local
  /home/user/project/draft.txt: |
    untracked
  /home/user/project/landed.txt: |
    whole
  /home/user/project/notes.txt: |
    ONE
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/kept/run_9b93f0ae8f/failed/files/failed.local: |
    ignored
  /home/user/.local/share/opencode-ultra/kept/run_9b93f0ae8f/failed/kept.json: |-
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
  /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f-watch/3544b12771a8b8948b75e53fe9f280647a3cf180608d35c31389fd73f2bed4d2: |
    ONE
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f-watch/3661291e28107bb940142d346bdb3a86da68415ae7fe451374d403c6037b9fa5: |
    whole
  /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f-watch/4c42b857ac4b4abf0199080a978ad8ca875a68c9b1d49209be805388a8e1ee0c: |
    ONE
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f-watch/528eee7ba2c0adea12842fd3eab1088d4d8402d115182154b0baef559f2164f2: |
    untracked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/COMMIT_EDITMSG: |
    Work on landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/HEAD: |
    ref: refs/heads/ultra/run_9b93f0ae8f/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/ORIG_HEAD: |
    320235ab0563d8802c8894bf5e3bcdc820d304fe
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
    RElSQwAAAAIAAAAEaziazyuUKWprOJrPK5QpagAA/gAAJCBdAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPK5Qpams4ms8rlClqAAD+AAAkIF4AAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrVDkDWMWs4
    mtUOQNYxAAD+AAAkILgAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4mtUp+VpKazia1Sn5WkoA
    AP4AACQh5gAAgaQAAAAAAAAAAAAAABi9Y8/9AzvPcNBaERBvTMODSm9iZQAJbm90ZXMudHh0AFRSRUUAAAAZADQgMArueHDvVjZLb3gHxy+YB6OursTO
    NyWK3NVOF0k1AJtbOgFVHfHCK9wQ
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
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 Test <test@example.com> 1798871759 +0000	reset: moving to HEAD
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 320235ab0563d8802c8894bf5e3bcdc820d304fe Test <test@example.com> 1798871766 +0000	commit: Work on landed
    320235ab0563d8802c8894bf5e3bcdc820d304fe 320235ab0563d8802c8894bf5e3bcdc820d304fe Test <test@example.com> 1798871766 +0000	reset: moving to HEAD
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/logs/refs/heads/ultra/run_9b93f0ae8f/landed: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 320235ab0563d8802c8894bf5e3bcdc820d304fe Test <test@example.com> 1798871766 +0000	commit: Work on landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/objects/info/alternates: |
    /home/user/project/.git/objects
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/packed-refs: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c refs/heads/main
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/cut
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/failed
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/refs/heads/ultra/run_9b93f0ae8f/landed: |
    320235ab0563d8802c8894bf5e3bcdc820d304fe
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/draft.txt: |
    untracked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/landed.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/notes.txt: |
    ONE
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADaziazyuUKWprOJrPK5QpagAA/gAAJCBdAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPK5Qpams4ms8rlClqAAD+AAAkIF4AAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPK5Qpams4
    ms8rlClqAAD+AAAkIF8AAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp6IiZNtSHaKKpyAJMOsSr1s7sUeFQ==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/HEAD: |
    328985fa4c754d4a15166b09bbd67b7cc3c95d61
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/ORIG_HEAD: |
    328985fa4c754d4a15166b09bbd67b7cc3c95d61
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
    RElSQwAAAAIAAAAEaziazyzFVmprOJrPLMVWagAA/gAAJCBqAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPLMVWams4ms8sxVZqAAD+AAAkIGsAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrWNOCIIGs4
    mtY04IggAAD+AAAkIGAAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4mtY1HZEgazia1jUdkSAA
    AP4AACQgaQAAgaQAAAAAAAAAAAAAABi9Y8/9AzvPcNBaERBvTMODSm9iZQAJbm90ZXMudHh0AFRSRUUAAAAZADQgMArueHDvVjZLb3gHxy+YB6OursTO
    NymGGAn27SgA0rWQPV61PFeXlnzt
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
    /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/packed-refs: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c refs/heads/main
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/cut
    1c60037f5af011a80d1f58039aca588aaee3ac30 refs/heads/ultra/run_9b93f0ae8f/failed
    320235ab0563d8802c8894bf5e3bcdc820d304fe refs/heads/ultra/run_9b93f0ae8f/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/draft.txt: |
    untracked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/landed.txt: |
    whole
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/notes.txt: |
    ONE
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAAEaziazyzFVmprOJrPLMVWagAA/gAAJCBqAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPLMVWams4ms8sxVZqAAD+AAAkIGsAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrWNOCIIGs4
    mtY04IggAAD+AAAkIGAAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4mtY1HZEgazia1jUdkSAA
    AP4AACQgaQAAgaQAAAAAAAAAAAAAABi9Y8/9AzvPcNBaERBvTMODSm9iZQAJbm90ZXMudHh0AFRSRUUAAAAZADQgMArueHDvVjZLb3gHxy+YB6OursTO
    NymGGAn27SgA0rWQPV61PFeXlnzt
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/HEAD: |
    ref: refs/heads/ultra/run_9b93f0ae8f/cut
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/ORIG_HEAD: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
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
    RElSQwAAAAIAAAADaziazy0/aGprOJrPLT9oagAA/gAAJCCAAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPLT9oams4ms8tP2hqAAD+AAAkIIEAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPLT9oams4
    ms8tP2hqAAD+AAAkIIIAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp5c212pqa70oZMDR1NJLrDQ5qiO5w==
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
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 Test <test@example.com> 1798871759 +0000	reset: moving to HEAD
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/objects/info/alternates: |
    /home/user/project/.git/objects
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/packed-refs: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c refs/heads/main
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/cut
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/failed
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.git/refs/heads/ultra/run_9b93f0ae8f/cut: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/cut.txt: |
    half
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/draft.txt: |
    untracked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3/notes.txt: |
    ONE
    two
    three
    four
    FIVE
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADaziazy0/aGprOJrPLT9oagAA/gAAJCCAAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPLT9oams4ms8tP2hqAAD+AAAkIIEAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPLT9oams4
    ms8tP2hqAAD+AAAkIIIAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp5c212pqa70oZMDR1NJLrDQ5qiO5w==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/tenancy.json: '{"version":1,"checkout":"/home/user/project","directory":"/home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3","state":"/home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state","repositories":[{"path":"","commit":"1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607","identity":{"name":"Test","email":"test@example.com"}}],"leaveOut":[],"branch":"ultra/run_9b93f0ae8f/cut","base":"1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607","keptFolder":"/home/user/.local/share/opencode-ultra/kept/run_9b93f0ae8f/cut","message":"Work on cut","published":"1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607","ignored":{},"named":["cut.txt"],"unsaved":true}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-3.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/HEAD: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/ORIG_HEAD: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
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
    RElSQwAAAAIAAAADaziazzHHE2lrOJrPMccTaQAA/gAAJCChAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPMccTaWs4ms8xxxNpAAD+AAAkIKIAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPMccTaWs4
    ms8xxxNpAAD+AAAkIKMAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp4itFGFNWE8HNxleB/U17Yd0kRfXQ==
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
    /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.git/packed-refs: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c refs/heads/main
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/cut
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/failed
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/draft.txt: |
    untracked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4/notes.txt: |
    ONE
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADaziazzHHE2lrOJrPMccTaQAA/gAAJCChAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPMccTaWs4ms8xxxNpAAD+AAAkIKIAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPMccTaWs4
    ms8xxxNpAAD+AAAkIKMAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp4itFGFNWE8HNxleB/U17Yd0kRfXQ==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-4.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/HEAD: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/ORIG_HEAD: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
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
    RElSQwAAAAIAAAADaziazzBY3WlrOJrPMFjdaQAA/gAAJCCcAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPMFjdaWs4ms8wWN1pAAD+AAAkIJ0AAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPMFjdaWs4
    ms8wWN1pAAD+AAAkIJ4AAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp5SsW5Pex25axDFk+jjfSoOMBu1MA==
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
    /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.git/packed-refs: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c refs/heads/main
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/cut
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/failed
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/draft.txt: |
    untracked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5/notes.txt: |
    ONE
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADaziazzBY3WlrOJrPMFjdaQAA/gAAJCCcAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPMFjdaWs4ms8wWN1pAAD+AAAkIJ0AAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPMFjdaWs4
    ms8wWN1pAAD+AAAkIJ4AAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp5SsW5Pex25axDFk+jjfSoOMBu1MA==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-5.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/HEAD: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/ORIG_HEAD: |
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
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
    RElSQwAAAAIAAAADaziazzPsZGlrOJrPM+xkaQAA/gAAJCCoAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPM+xkaWs4ms8z7GRpAAD+AAAkIKkAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPM+xkaWs4
    ms8z7GRpAAD+AAAkIKoAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp5xsOcIzpbnOt66vm2FqL4oHYD5Ew==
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
    /home/user/.local/share/opencode-ultra/snapshots/run_9b93f0ae8f
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.git/packed-refs: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c refs/heads/main
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/cut
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/failed
    1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607 refs/heads/ultra/run_9b93f0ae8f/landed
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/draft.txt: |
    untracked
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6/notes.txt: |
    ONE
    two
    three
    four
    five
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.lock: ""
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.state/full-index-0: !!binary |-
    RElSQwAAAAIAAAADaziazzPsZGlrOJrPM+xkaQAA/gAAJCCoAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPM+xkaWs4ms8z7GRpAAD+AAAkIKkAAIGkAAAAAAAAAAAAAAAKWnLrLtxdDaMv9hXSENb6kMMe2UAACWRyYWZ0LnR4dABrOJrPM+xkaWs4
    ms8z7GRpAAD+AAAkIKoAAIGkAAAAAAAAAAAAAAAYXMui9kihLhXo0BlezPZr06n+kQUACW5vdGVzLnR4dABUUkVFAAAAGQAzIDAK93w7uWZ59fl0qijH
    4QIOsdteWp5xsOcIzpbnOt66vm2FqL4oHYD5Ew==
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.state/gitconfig: |
    [include]
    	path = "/home/user/.config/git/config"
    [include]
    	path = "/home/user/.gitconfig"
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.state/used: /home/user/project
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-6.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
objects:
  /home/user/project/.git/objects:
    tree 08db25c3daebfec83d1ba3dfdd524c8bbaec9576: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      5a72eb2edc5d0da32ff615d210d6fa90c31ed940 100644 draft.txt
      68f2f2366ecee637b17b015b9d3a67b0ea23d9b5 100644 failed.txt
      5ccba2f648a12e15e8d0195eccf66bd3a9fe9105 100644 notes.txt
    commit 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607: |
      tree f77c3bb96679f5f974aa28c7e1020eb1db5e5a9e
      parent c850f993b07d28a7614fbb7bb92a3b097f93438c
      author opencode-ultra <opencode-ultra@localhost> 1798871759 +0000
      committer opencode-ultra <opencode-ultra@localhost> 1798871759 +0000

      Snapshot by opencode-ultra
    commit 1c60037f5af011a80d1f58039aca588aaee3ac30: |
      tree 08db25c3daebfec83d1ba3dfdd524c8bbaec9576
      parent 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
      author Test <test@example.com> 1798871766 +0000
      committer Test <test@example.com> 1798871766 +0000

      Work on failed
    blob 2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264: |
      *.local
    commit 320235ab0563d8802c8894bf5e3bcdc820d304fe: |
      tree ee7870ef56364b6f7807c72f9807a3aeaec4ce37
      parent 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
      author Test <test@example.com> 1798871766 +0000
      committer Test <test@example.com> 1798871766 +0000

      Work on landed
    commit 328985fa4c754d4a15166b09bbd67b7cc3c95d61: |
      tree ee7870ef56364b6f7807c72f9807a3aeaec4ce37
      parent c2782937d5c8122c587ea969a130932e3a47cf96
      author opencode-ultra <opencode-ultra@localhost> 1798871766 +0000
      committer opencode-ultra <opencode-ultra@localhost> 1798871766 +0000

      Snapshot by opencode-ultra
    blob 5a72eb2edc5d0da32ff615d210d6fa90c31ed940: |
      untracked
    blob 5ccba2f648a12e15e8d0195eccf66bd3a9fe9105: |
      ONE
      two
      three
      four
      five
    blob 68f2f2366ecee637b17b015b9d3a67b0ea23d9b5: |
      half
    tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    blob b2f931a67315c95c5daab3aac6de62e534808476: |
      one
      two
      three
      four
      five
    blob b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9: |
      whole
    blob bd63cffd033bcf70d05a11106f4cc3834a6f6265: |
      ONE
      two
      THREE
      four
      five
    commit c2782937d5c8122c587ea969a130932e3a47cf96: |
      tree f77c3bb96679f5f974aa28c7e1020eb1db5e5a9e
      parent c850f993b07d28a7614fbb7bb92a3b097f93438c
      author opencode-ultra <opencode-ultra@localhost> 1798871766 +0000
      committer opencode-ultra <opencode-ultra@localhost> 1798871766 +0000

      Snapshot by opencode-ultra
    commit c850f993b07d28a7614fbb7bb92a3b097f93438c: |
      tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b
      author Test <test@example.com> 1798871753 +0000
      committer Test <test@example.com> 1798871753 +0000

      Start
    tree ee7870ef56364b6f7807c72f9807a3aeaec4ce37: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      5a72eb2edc5d0da32ff615d210d6fa90c31ed940 100644 draft.txt
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 landed.txt
      bd63cffd033bcf70d05a11106f4cc3834a6f6265 100644 notes.txt
    tree f77c3bb96679f5f974aa28c7e1020eb1db5e5a9e: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      5a72eb2edc5d0da32ff615d210d6fa90c31ed940 100644 draft.txt
      5ccba2f648a12e15e8d0195eccf66bd3a9fe9105 100644 notes.txt
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-1/.git/objects:
    commit 320235ab0563d8802c8894bf5e3bcdc820d304fe: |
      tree ee7870ef56364b6f7807c72f9807a3aeaec4ce37
      parent 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
      author Test <test@example.com> 1798871766 +0000
      committer Test <test@example.com> 1798871766 +0000

      Work on landed
    blob b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9: |
      whole
    blob bd63cffd033bcf70d05a11106f4cc3834a6f6265: |
      ONE
      two
      THREE
      four
      five
    tree ee7870ef56364b6f7807c72f9807a3aeaec4ce37: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      5a72eb2edc5d0da32ff615d210d6fa90c31ed940 100644 draft.txt
      b7d5e2f26f9452a56b3a5ff6ce14355998ecc4f9 100644 landed.txt
      bd63cffd033bcf70d05a11106f4cc3834a6f6265 100644 notes.txt
  /home/user/.local/share/opencode-ultra/workspaces/tz3ars/project-2/.git/objects:
    tree 08db25c3daebfec83d1ba3dfdd524c8bbaec9576: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      5a72eb2edc5d0da32ff615d210d6fa90c31ed940 100644 draft.txt
      68f2f2366ecee637b17b015b9d3a67b0ea23d9b5 100644 failed.txt
      5ccba2f648a12e15e8d0195eccf66bd3a9fe9105 100644 notes.txt
    commit 1c60037f5af011a80d1f58039aca588aaee3ac30: |
      tree 08db25c3daebfec83d1ba3dfdd524c8bbaec9576
      parent 1c28ff7a777ccadb3bb9e0151b89a56c0f5a4607
      author Test <test@example.com> 1798871766 +0000
      committer Test <test@example.com> 1798871766 +0000

      Work on failed
    blob 68f2f2366ecee637b17b015b9d3a67b0ea23d9b5: |
      half
