folders:
  - /home/user/project/.git/objects/info
  - /home/user/project/.git/objects/pack
  - /home/user/project/.git/refs/tags
files:
  /home/user/project/.git/COMMIT_EDITMSG: |
    Start
  /home/user/project/.git/HEAD: |
    ref: refs/heads/main
  /home/user/project/.git/ORIG_HEAD: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/project/.git/config: |
    [core]
    	repositoryformatversion = 0
    	filemode = true
    	bare = false
    	logallrefupdates = true
  /home/user/project/.git/index: !!binary |-
    RElSQwAAAAIAAAADaziayQi93eFrOJrJCL3d4QAA/gAAJAceAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrSNnZMpWs4mtI2dkylAAD+AAAkCRQAAIGkAAAAAAAAAAAAAAAGt9Xi8m+UUqVrOl/2zhQ1WZjsxPkACmxhbmRlZC50eHQAAAAAAAAAAGs4
    mtI2dkylazia0jZ2TKUAAP4AACQHHQAAgaQAAAAAAAAAAAAAABi4DyI9COK/Xt7YG89ng+cCowpVYAAJbm90ZXMudHh0AFRSRUUAAAAZADMgMArD24UK
    boisRODd1BDsPzy0M4iU3Rzw+7k9d+G0W7G5GK4JGi8ULU9Z
  /home/user/project/.git/info/exclude: |
    # git ls-files --others --exclude-from=.git/info/exclude
    # Lines that start with '#' are comments.
    # For a project mostly in C, the following would be a good set of
    # exclude patterns (uncomment them if you want to use them):
    # *.[oa]
    # *~
  /home/user/project/.git/logs/HEAD: |
    0000000000000000000000000000000000000000 c850f993b07d28a7614fbb7bb92a3b097f93438c Test <test@example.com> 1798871753 +0000	commit (initial): Start
    c850f993b07d28a7614fbb7bb92a3b097f93438c 9208ddb05931af37af633c246986cf54f923c2f9 Test <test@example.com> 1798871762 +0000	merge 9208ddb05931af37af633c246986cf54f923c2f9: Fast-forward
  /home/user/project/.git/logs/refs/heads/main: |
    0000000000000000000000000000000000000000 c850f993b07d28a7614fbb7bb92a3b097f93438c Test <test@example.com> 1798871753 +0000	commit (initial): Start
    c850f993b07d28a7614fbb7bb92a3b097f93438c 9208ddb05931af37af633c246986cf54f923c2f9 Test <test@example.com> 1798871762 +0000	merge 9208ddb05931af37af633c246986cf54f923c2f9: Fast-forward
  /home/user/project/.git/logs/refs/heads/ultra/run_dded7943e2/cut: |
    0000000000000000000000000000000000000000 c850f993b07d28a7614fbb7bb92a3b097f93438c Test <test@example.com> 1798871759 +0000
  /home/user/project/.git/opencode: c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/project/.git/opencode-ultra-landing: ""
  /home/user/project/.git/opencode-ultra-worktrees: ""
  /home/user/project/.git/refs/heads/main: |
    9208ddb05931af37af633c246986cf54f923c2f9
  /home/user/project/.git/refs/heads/ultra/run_dded7943e2/cut: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/project/.git/worktrees/cut/HEAD: |
    ref: refs/heads/ultra/run_dded7943e2/cut
  /home/user/project/.git/worktrees/cut/ORIG_HEAD: |
    c850f993b07d28a7614fbb7bb92a3b097f93438c
  /home/user/project/.git/worktrees/cut/commondir: |
    ../..
  /home/user/project/.git/worktrees/cut/gitdir: |
    /home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut/.git
  /home/user/project/.git/worktrees/cut/index: !!binary |-
    RElSQwAAAAIAAAACaziazw80+m9rOJrPDzT6bwAA/gAAJAjNAACBpAAAAAAAAAAAAAAACCrZKU1d/i6rldvMye4tTJE82LJkAAouZ2l0aWdub3JlAAAA
    AAAAAABrOJrPDzT6b2s4ms8PNPpvAAD+AAAkCNIAAIGkAAAAAAAAAAAAAAAYsvkxpnMVyVxdqrOqxt5i5TSAhHYACW5vdGVzLnR4dABUUkVFAAAAGQAy
    IDAKgAJr9ARRoN1MG7+acB5btEbMKpsIO+Xbf3z/XFAfZiw5wg9S+yhP1Q==
  /home/user/project/.git/worktrees/cut/logs/HEAD: |
    0000000000000000000000000000000000000000 c850f993b07d28a7614fbb7bb92a3b097f93438c Test <test@example.com> 1798871759 +0000
    c850f993b07d28a7614fbb7bb92a3b097f93438c c850f993b07d28a7614fbb7bb92a3b097f93438c Test <test@example.com> 1798871759 +0000	reset: moving to HEAD
  /home/user/project/.gitignore: |
    *.local
  /home/user/project/landed.txt: |
    whole
  /home/user/project/notes.txt: |
    one
    two
    THREE
    four
    five
  /home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut/.git: |
    gitdir: /home/user/project/.git/worktrees/cut
  /home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut/.gitignore: |
    *.local
  /home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut/cut.txt: |
    half
  /home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut/notes.txt: |
    one
    two
    three
    four
    FIVE
  /home/user/.local/share/opencode-ultra/worktrees/run_dded7943e2/cut.ultra-project.json: '{"directory":"/home/user/project","root":"/home/user/project","checkout":"/home/user/project","repository":"/home/user/project/.git"}'
objects:
  /home/user/project/.git/objects:
    blob 2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264: |
      *.local
    tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b: |
      2ad9294d5dfe2eab95dbccc9ee2d4c913cd8b264 100644 .gitignore
      b2f931a67315c95c5daab3aac6de62e534808476 100644 notes.txt
    commit 9208ddb05931af37af633c246986cf54f923c2f9: |
      tree c3db850a6e88ac44e0ddd410ec3f3cb4338894dd
      parent c850f993b07d28a7614fbb7bb92a3b097f93438c
      author Test <test@example.com> 1798871762 +0000
      committer Test <test@example.com> 1798871762 +0000

      Complete task landed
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
    commit c850f993b07d28a7614fbb7bb92a3b097f93438c: |
      tree 80026bf40451a0dd4c1bbf9a701e5bb446cc2a9b
      author Test <test@example.com> 1798871753 +0000
      committer Test <test@example.com> 1798871753 +0000

      Start
